#include "cli/budget.h"
#include "cli/run_set.h"
#include "cli/trace_report.h"
#include "util/files.h"

static bool analyse_run(struct run_set *set, struct trace_file *file, const char *path,
                        struct error *err)
{
    (void)path;
    struct trace_summary summary = {0};
    bool ok = trace_summarize(&summary, file, err);
    if (ok) {
        struct figures figures = trace_figures(&summary);
        run_set_add(set, &figures, &summary.profile);
    }
    trace_summary_free(&summary);
    return ok;
}

static const struct run_reader trace_runs = {{&trace_files}, analyse_run, "scriptingMs"};

static bool run_summary(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &report_options);
    const char *path = call->operands.items[0];
    if (!budget_validate(call, err))
        return false;
    if (files_is_folder(path))
        return run_set_summarize(call, &trace_runs, false, err);
    struct trace_summary summary = {0};
    struct trace_file *file = report_read(call, path, err);
    bool ok = file && trace_summarize(&summary, file, err);
    if (ok) {
        report_warn(trace_file_gaps(file), path);
        struct buffer json = {0};
        trace_report_write(&json, report, &summary, file);
        if (!report->json)
            trace_report_print(report, &summary);
        ok = budget_finish(call, &json, err);
    }
    trace_summary_free(&summary);
    trace_file_free(file);
    return ok;
}

static bool run_diff(const struct invocation *call, struct error *err)
{
    return run_set_diff(call, &trace_runs, err);
}

const struct command trace_commands[] = {
    {"trace summary",
     "FILE",
     1,
     1,
     "a trace's metrics and their causes, or the medians of a folder",
     run_summary,
     {&report_options, &source_map_options, &budget_options}},
    {"trace diff",
     "BEFORE AFTER",
     2,
     2,
     "what got slower between two folders of traces, or two traces",
     run_diff,
     {&report_options, &function_options, &source_map_options, &change_budget_options}},
    {0},
};
