#include "cli/analysis_diff.h"
#include "cli/budget.h"
#include "cli/trace_report.h"

struct loaded {
    struct trace_file *trace;
    struct trace_summary summary;
};

static bool load(struct loaded *loaded, const struct invocation *call, size_t operand,
                 struct error *err)
{
    loaded->trace = report_read(call, operand, err);
    if (!loaded->trace || !trace_summarize(&loaded->summary, loaded->trace, err))
        return false;
    report_warn(trace_file_gaps(loaded->trace), call->operands.items[operand]);
    return true;
}

static void unload(struct loaded *loaded)
{
    trace_summary_free(&loaded->summary);
    trace_file_free(loaded->trace);
}

static bool run_summary(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &report_options);
    struct loaded loaded = {0};
    bool ok = budget_validate(call, err) && load(&loaded, call, 0, err);
    if (ok) {
        struct buffer json = {0};
        trace_report_write(&json, report, &loaded.summary, loaded.trace);
        if (!report->json)
            trace_report_print(report, &loaded.summary);
        ok = budget_finish(call, &json, err);
    }
    unload(&loaded);
    return ok;
}

static bool run_diff(const struct invocation *call, struct error *err)
{
    struct loaded before = {0}, after = {0};
    bool ok = load(&before, call, 0, err) && load(&after, call, 1, err);
    if (ok) {
        struct trace_figures was = trace_figures(&before.summary),
                             is = trace_figures(&after.summary);
        report_diff(invocation_options(call, &report_options),
                    (struct diff_side){before.trace, &before.summary.profile, was.all},
                    (struct diff_side){after.trace, &after.summary.profile, is.all},
                    COUNT_OF(was.all));
    }
    unload(&before);
    unload(&after);
    return ok;
}

const struct command trace_commands[] = {
    {"trace summary",
     "FILE",
     1,
     1,
     "a trace's load metrics, long tasks and dropped frames",
     run_summary,
     {&report_options, &source_map_options, &budget_options}},
    {"trace diff",
     "BEFORE AFTER",
     2,
     2,
     "what got slower between two traces",
     run_diff,
     {&report_options, &source_map_options}},
    {0},
};
