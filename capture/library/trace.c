/* tabcap.h's traces and profiles. */
#include <math.h>

#include "capture/library/common.h"
#include "trace/trace_file_data.h"
#include "trace/trace_summary.h"

struct tabcap_trace {
    struct trace_file *file;
    struct trace_summary summary; /* of a profile, only `profile` is filled */
};

tabcap_trace *tabcap_trace_read(const char *path, const char *source_maps,
                                const tabcap_options *options, tabcap_error *error)
{
    struct error err = {0};
    struct progress progress = {.cancel = library_cancel(options)};
    tabcap_trace *trace = xalloc(sizeof *trace);
    trace->file = trace_file_read(path, (struct trace_file_options){source_maps, &progress}, &err);
    if (trace->file && trace->file->is_trace)
        trace_summarize(&trace->summary, trace->file, &err);
    else if (trace->file)
        cpu_profile_build(&trace->summary.profile, trace->file, &err);
    if (library_report(&err, error))
        return trace;
    tabcap_trace_free(trace);
    return NULL;
}

double tabcap_trace_figure(const tabcap_trace *trace, tabcap_figure figure)
{
    const struct trace_summary *summary = &trace->summary;
    if (!trace->file->is_trace)
        return figure == TABCAP_FIGURE_DURATION_MS ? summary->profile.duration_us / 1000 : NAN;
    const struct interaction *worst = &summary->worst_interaction;
    const double values[] = {
        [TABCAP_FIGURE_DURATION_MS] = summary->duration_us / 1000,
        [TABCAP_FIGURE_FCP_MS] = summary->fcp_us / 1000,
        [TABCAP_FIGURE_LCP_MS] = summary->lcp_us / 1000,
        [TABCAP_FIGURE_CLS] = summary->cls,
        [TABCAP_FIGURE_WORST_INTERACTION_MS] = worst->type ? worst->duration_us / 1000 : NAN,
        [TABCAP_FIGURE_BLOCKING_MS] = summary->blocking_us / 1000,
        [TABCAP_FIGURE_FORCED_LAYOUT_MS] = summary->forced_layout_us / 1000,
        [TABCAP_FIGURE_FRAMES] = (double)summary->frame_count,
        [TABCAP_FIGURE_DROPPED_FRAMES] = (double)summary->dropped_frame_count,
    };
    return (size_t)figure < COUNT_OF(values) ? values[figure] : NAN;
}

static tabcap_place place_of(const struct original_frame *frame)
{
    return (tabcap_place){frame->function_name, frame->file && *frame->file ? frame->file : NULL,
                          frame->line, frame->column};
}

bool tabcap_trace_function(const tabcap_trace *trace, size_t index, tabcap_function *function)
{
    const struct cpu_profile *profile = &trace->summary.profile;
    if (index >= profile->hottest.count)
        return false;
    const struct profile_function *found = &profile->functions.items[profile->hottest.items[index]];
    *function =
        (tabcap_function){place_of(&found->frame), found->self_us / 1000, found->total_us / 1000};
    return true;
}

bool tabcap_trace_long_task(const tabcap_trace *trace, size_t index, tabcap_long_task *task)
{
    const struct trace_summary *summary = &trace->summary;
    if (index >= summary->long_tasks.count)
        return false;
    const struct long_task *found = &summary->long_tasks.items[index];
    *task =
        (tabcap_long_task){place_of(&found->blamed), (found->start_us - summary->start_us) / 1000,
                           found->duration_us / 1000};
    return true;
}

void tabcap_trace_free(tabcap_trace *trace)
{
    if (!trace)
        return;
    trace_summary_free(&trace->summary);
    trace_file_free(trace->file);
    free(trace);
}
