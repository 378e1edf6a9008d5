#include <limits.h>
#include <math.h>

#include "cli/analysis_report.h"
#include "cli/budget.h"
#include "cli/run_files.h"
#include "trace/coverage_summary.h"
#include "util/files.h"
#include "util/json_write.h"

/* NaN of no code, so that a capture that has stopped seeing any fails a budget. */
static double unused_percent(struct code_size size)
{
    return size.total_bytes ? 100 * size.unused_bytes / size.total_bytes : NAN;
}

static struct code_size whole_size(const struct coverage_summary *summary)
{
    const struct code_size *js = &summary->by_type[CODE_JS], *css = &summary->by_type[CODE_CSS];
    return (struct code_size){js->total_bytes + css->total_bytes,
                              js->unused_bytes + css->unused_bytes};
}

static void write_size(struct buffer *json, struct code_size size)
{
    json_write(json, ",totalBytes:%f,unusedBytes:%f,unusedPercent:%.1f", size.total_bytes,
               size.unused_bytes, unused_percent(size));
}

/* One of a summary's lists. */
struct list {
    const char *key, *name_key, *heading;
    const struct coverage_rows *rows;
    bool has_types, has_packages;
};

static void write_list(struct buffer *json, const struct report *report, const struct list *list)
{
    json_write(json, ",%s:[", list->key);
    for (size_t i = 0; i < report_rows(report, list->rows->count); i++) {
        const struct coverage_row *row = &list->rows->items[i];
        json_write_separator(json);
        json_write(json, "{%s:%s", list->name_key, row->name);
        if (list->has_types)
            json_write(json, ",type:%s", code_type_name(row->type));
        if (list->has_packages)
            json_write(json, ",package:%s", row->package);
        write_size(json, row->size);
        json_write(json, "}");
    }
    json_write(json, "]");
}

static void write_figures(struct buffer *json, const struct coverage_summary *summary)
{
    const struct code_size *js = &summary->by_type[CODE_JS], *css = &summary->by_type[CODE_CSS];
    json_write(json, "{schemaVersion:%d", REPORT_SCHEMA_VERSION);
    write_size(json, whole_size(summary));
    json_write(json, ",jsBytes:%f,unusedJsBytes:%f,unusedJsPercent:%.1f", js->total_bytes,
               js->unused_bytes, unused_percent(*js));
    json_write(json, ",cssBytes:%f,unusedCssBytes:%f,unusedCssPercent:%.1f", css->total_bytes,
               css->unused_bytes, unused_percent(*css));
    json_write(json, ",fileCount:%zu,packageCount:%zu,servedCount:%zu", summary->files.count,
               summary->packages.count, summary->served.count);
}

static void print_list(const struct report *report, const struct list *list)
{
    if (!list->rows->count)
        return;
    print_text("\n");
    struct table table = {.align = "rrrl"};
    table_cells(&table, "unused", "of", "", list->heading, NULL);
    for (size_t i = 0; i < report_rows(report, list->rows->count); i++) {
        const struct coverage_row *row = &list->rows->items[i];
        table_cells(&table, text_bytes(row->size.unused_bytes).text,
                    text_bytes(row->size.total_bytes).text, NULL);
        table_cell(&table, "%.0f%%", unused_percent(row->size));
        bool type_shows = text_has_extension(row->name, ".css");
        table_cell(&table, "%s%s", row->name, row->type == CODE_CSS && !type_shows ? " (CSS)" : "");
    }
    table_print(&table);
    report_print_rest(report, list->rows->count);
}

static void print_size(const char *label, struct code_size size)
{
    if (size.total_bytes)
        print_text("%s: %s of %s unused (%.0f%%)\n", label, text_bytes(size.unused_bytes).text,
                   text_bytes(size.total_bytes).text, unused_percent(size));
    else
        print_text("%s: none\n", label);
}

static bool report_summary(const struct invocation *call, const struct coverage_summary *summary,
                           struct error *err)
{
    const struct report *report = invocation_options(call, &report_options);
    const struct list lists[] = {
        {"packages", "name", "package", &summary->packages},
        {"files", "file", "original file", &summary->files, .has_types = true,
         .has_packages = true},
        {"served", "file", "served file", &summary->served, .has_types = true},
    };
    if (summary->map_problem.code)
        print_note("warning: %s", summary->map_problem.message);
    if (!report->json) {
        print_size("JavaScript", summary->by_type[CODE_JS]);
        print_size("CSS", summary->by_type[CODE_CSS]);
    }
    struct buffer json = {0};
    write_figures(&json, summary);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        write_list(&json, report, &lists[i]);
        if (!report->json)
            print_list(report, &lists[i]);
    }
    return budget_finish(call, &json, err);
}

static bool list_folder(const char *folder, struct string_list *paths, struct error *err)
{
    size_t before = paths->count;
    if (!run_files_list(folder, &coverage_files, true, paths, err) ||
        (paths->count == before && !run_files_list(folder, &coverage_files, false, paths, err)))
        return false;
    return paths->count > before ||
           error_set(err, ERROR_USAGE, "there is no coverage file in %s", folder);
}

static bool read_all(const struct invocation *call, struct coverage *coverage, struct error *err)
{
    struct string_list paths = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < call->operands.count; i++) {
        const char *path = call->operands.items[i];
        if (files_is_folder(path))
            ok = list_folder(path, &paths, err);
        else
            VECTOR_PUSH(&paths, xstrdup(path));
    }
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = coverage_read(coverage, paths.items[i], &call->progress, err);
    string_list_free(&paths);
    return ok;
}

static bool run_summary(const struct invocation *call, struct error *err)
{
    const char *map_folder = *(char *const *)invocation_options(call, &source_map_options);
    if (map_folder && !files_is_folder(map_folder))
        return error_set(err, ERROR_USAGE, "--source-maps: %s is not a folder", map_folder);
    struct coverage coverage = {0};
    struct coverage_summary summary = {0};
    bool ok = budget_validate(call, err) && read_all(call, &coverage, err);
    if (ok)
        coverage_summarize(&summary, &coverage, map_folder);
    ok = ok && report_summary(call, &summary, err);
    coverage_summary_free(&summary);
    coverage_free(&coverage);
    return ok;
}

const struct command coverage_commands[] = {
    {"coverage summary",
     "FILE...",
     1,
     INT_MAX,
     "unused JavaScript and CSS, by package and by file",
     run_summary,
     {&report_options, &source_map_options, &budget_options}},
    {0},
};
