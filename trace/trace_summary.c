#include "trace/trace_summary.h"

#include "trace/analyses.h"

const char *work_kind_name(enum work_kind kind)
{
    static const char *const names[WORK_KIND_COUNT] = {
        "scripting", "gc", "rendering", "painting", "loading", "other", "tabcap"};
    return names[kind];
}

const char *shift_cause_name(enum shift_cause cause)
{
    static const char *const names[SHIFT_CAUSE_COUNT] = {"web font", "inserted frame",
                                                         "unsized image"};
    return names[cause];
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
    summarize_layout_shifts(summary, trace);
    summarize_main_thread(summary, trace);
    summarize_interactions(summary, trace);
    summarize_user_timing(summary, trace);
    summarize_frames(summary, trace);
    return true;
}

void trace_summary_free(struct trace_summary *summary)
{
    free(summary->long_tasks.items);
    free(summary->forced_layouts.items);
    free(summary->tabcap_work.items);
    free(summary->render_blocking.items);
    free(summary->request_chain.items);
    free(summary->layout_shifts.items);
    free(summary->worst_interaction.functions.items);
    free(summary->marks.items);
    free(summary->measures.items);
    cpu_profile_free(&summary->profile);
    *summary = (struct trace_summary){0};
}
