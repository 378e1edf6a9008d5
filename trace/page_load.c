#include <math.h>

#include "trace/analyses.h"
#include "trace/sort.h"

#define SHIFT_GAP_US 1e6
#define SHIFT_WINDOW_US 5e6

/* The paints of one navigation. */
struct load {
    const struct navigation *navigation;
    const struct paint *first, *largest;
};

static int compare_navigations(const void *left, const void *right)
{
    const struct navigation *a = left, *b = right;
    return COMPARE(a->at_us, b->at_us);
}

static int compare_shifts(const void *left, const void *right)
{
    const struct layout_shift *a = left, *b = right;
    return COMPARE(a->at_us, b->at_us);
}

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
    VECTOR_SORT(&trace->navigations, compare_navigations);
}

static int completeness(struct load load)
{
    return load.largest ? 2 : load.first != NULL;
}

static struct load find_last_load(const struct trace_file *trace)
{
    struct load *by_id = xalloc(intern_count(&trace->strings) * sizeof *by_id);
    for (size_t i = 0; i < trace->paints.count; i++) {
        const struct paint *paint = &trace->paints.items[i];
        struct load *load = &by_id[paint->navigation_id];
        if (paint->candidate_index == 0)
            load->first = paint;
        else if (!load->largest || load->largest->candidate_index < paint->candidate_index)
            load->largest = paint;
    }
    struct load last = {0};
    for (size_t i = 0; i < trace->navigations.count; i++) {
        const struct navigation *navigation = &trace->navigations.items[i];
        if (!navigation->soft && completeness(by_id[navigation->id]) >= completeness(last)) {
            last = by_id[navigation->id];
            last.navigation = navigation;
        }
    }
    free(by_id);
    return last;
}

/* The largest sum of shifts in a window, which a gap, its length or a navigation ends. */
static double cumulative_layout_shift(struct trace_file *trace)
{
    VECTOR_SORT(&trace->shifts, compare_shifts);
    double largest = 0, sum = 0, window_start_us = -INFINITY, previous_us = -INFINITY;
    size_t passed = 0;
    for (size_t i = 0; i < trace->shifts.count; i++) {
        struct layout_shift shift = trace->shifts.items[i];
        size_t passed_before = passed;
        while (passed < trace->navigations.count &&
               trace->navigations.items[passed].at_us < shift.at_us)
            passed++;
        if (passed != passed_before || shift.at_us - previous_us > SHIFT_GAP_US ||
            shift.at_us - window_start_us > SHIFT_WINDOW_US) {
            window_start_us = shift.at_us;
            sum = 0;
        }
        previous_us = shift.at_us;
        sum += shift.score;
        largest = fmax(largest, sum);
    }
    return largest;
}

void summarize_page_load(struct trace_summary *summary, struct trace_file *trace)
{
    keep_main_navigations(trace);
    struct load load = find_last_load(trace);
    uint32_t url = load.navigation ? load.navigation->url : trace->main_url;
    summary->url = url ? trace_file_string(trace, url) : NULL;
    double start_us = load.navigation ? load.navigation->at_us : NAN;
    summary->fcp_us = load.first ? load.first->at_us - start_us : NAN;
    summary->lcp_us = load.largest ? load.largest->at_us - start_us : NAN;
    if (load.largest && load.largest->element)
        summary->lcp_element = trace_file_string(trace, load.largest->element);
    summary->cls = cumulative_layout_shift(trace);
}
