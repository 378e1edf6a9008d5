#include <math.h>

#include "trace/analyses.h"
#include "trace/sort.h"

/* Leaves the main frame's navigations, each once, by time. */
static void keep_main_navigations(struct trace_file *trace)
{
    struct intern ids = {0};
    size_t kept = 0;
    for (size_t i = 0; i < trace->navigations.count; i++) {
        struct navigation navigation = trace->navigations.items[i];
        uint32_t known = intern_count(&ids);
        bool repeated = intern_add(&ids, &navigation.id, sizeof navigation.id) < known;
        if (navigation.soft || (!repeated && navigation.frame == trace->main_frame))
            trace->navigations.items[kept++] = navigation;
    }
    trace->navigations.count = kept;
    intern_free(&ids);
    VECTOR_SORT(&trace->navigations, compare_leading_doubles);
}

static int completeness(struct load load)
{
    return load.largest ? 2 : load.first_contentful != NULL;
}

static struct load find_last_load(const struct trace_file *trace)
{
    struct load *by_id = xalloc(intern_count(&trace->strings) * sizeof *by_id);
    for (size_t i = 0; i < trace->paints.count; i++) {
        const struct paint *paint = &trace->paints.items[i];
        struct load *load = &by_id[paint->navigation_id];
        if (paint->kind == PAINT_FIRST)
            load->first = paint;
        else if (paint->kind == PAINT_FIRST_CONTENTFUL)
            load->first_contentful = paint;
        else if (!load->largest || load->largest->candidate_index < paint->candidate_index)
            load->largest = paint;
    }
    struct load last = {0};
    for (size_t i = 0; i < trace->navigations.count; i++) {
        const struct navigation *navigation = &trace->navigations.items[i];
        if (navigation->soft)
            continue;
        last.end_us = fmin(last.end_us, navigation->at_us);
        if (completeness(by_id[navigation->id]) >= completeness(last)) {
            last = by_id[navigation->id];
            last.navigation = navigation;
            last.end_us = INFINITY;
        }
    }
    free(by_id);
    return last;
}

void summarize_page_load(struct trace_summary *summary, struct trace_file *trace)
{
    keep_main_navigations(trace);
    struct load load = find_last_load(trace);
    uint32_t url = load.navigation ? load.navigation->url : trace->main_url;
    summary->url = url ? trace_file_string(trace, url) : NULL;
    double start_us = load.navigation ? load.navigation->at_us : NAN;
    summary->fcp_us = load.first_contentful ? load.first_contentful->at_us - start_us : NAN;
    summary->lcp_us = load.largest ? load.largest->at_us - start_us : NAN;
    if (load.largest && load.largest->element)
        summary->lcp_element = trace_file_string(trace, load.largest->element);
    summarize_load_causes(summary, trace, &load);
}
