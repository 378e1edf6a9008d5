#include "trace/trace_summary.h"

#include "trace/analyses.h"

const char *work_kind_name(enum work_kind kind)
{
    static const char *const names[WORK_KIND_COUNT] = {"scripting", "gc",      "rendering",
                                                       "painting",  "loading", "other"};
    return names[kind];
}

bool trace_summarize(struct trace_summary *summary, struct trace_file *trace, struct error *err)
{
    *summary = (struct trace_summary){.start_us = trace->start_us,
                                      .duration_us = trace->end_us - trace->start_us};
    if (!trace->is_trace)
        return error_set(err, ERROR_INPUT,
                         "%s is a CPU profile, not a trace: use \"tabcap profile summary\"",
                         trace->path);
    if (!cpu_profile_build(&summary->profile, trace, err))
        return false;
    summarize_page_load(summary, trace);
    summarize_timings(summary, trace);
    summarize_main_thread(summary, trace);
    summarize_frames(summary, trace);
    return true;
}

void trace_summary_free(struct trace_summary *summary)
{
    free(summary->long_tasks.items);
    free(summary->forced_layouts.items);
    free(summary->marks.items);
    free(summary->measures.items);
    cpu_profile_free(&summary->profile);
    *summary = (struct trace_summary){0};
}
