/* The summary of a folder of runs: each figure's median and spread. */
#include <math.h>

#include "cli/budget.h"
#include "cli/run_set.h"
#include "trace/sort.h"
#include "util/json_write.h"

struct function_row {
    const struct timed_function *function;
    struct spread self, total;
    double rank_ms;
};

struct function_rows {
    struct function_row *items;
    size_t count, capacity;
};

static int compare_rows(const void *left, const void *right)
{
    const struct function_row *a = left, *b = right;
    return a->rank_ms != b->rank_ms ? COMPARE(b->rank_ms, a->rank_ms)
                                    : COMPARE(a->function, b->function);
}

static struct function_rows rank_functions(const struct run_set *set,
                                           const struct function_choice *choice)
{
    struct function_rows rows = {0};
    for (size_t i = 0; i < set->functions.functions.count; i++) {
        const struct timed_function *function = &set->functions.functions.items[i];
        struct function_row row = {function,
                                   spread_of(run_set_function(set, function, ORDER_SELF, 0)),
                                   spread_of(run_set_function(set, function, ORDER_TOTAL, 0))};
        row.rank_ms = choice->order == ORDER_TOTAL ? row.total.median : row.self.median;
        if (function_is_chosen(choice, &function->frame) && row.total.median > 0)
            VECTOR_PUSH(&rows, row);
    }
    VECTOR_SORT(&rows, compare_rows);
    return rows;
}

static const char *typical_run(const struct run_set *set, const struct run_reader *reader)
{
    struct series series =
        run_set_figure(set, figures_find(&set->figures, reader->typical_figure), 0);
    double median = spread_of(series).median;
    size_t best = 0;
    for (size_t i = 1; i < series.count; i++) {
        if (fabs(series.values[i] - median) < fabs(series.values[best] - median))
            best = i;
    }
    return set->paths.items[best];
}

static void write_spread(struct buffer *json, const char *name, struct spread spread)
{
    json_write_separator(json);
    json_write(json, "%s:{min:%f,q1:%f,median:%f,q3:%f,max:%f,runCount:%zu}", name,
               figure_rounded(name, spread.min), figure_rounded(name, spread.lower_quartile),
               figure_rounded(name, spread.median), figure_rounded(name, spread.upper_quartile),
               figure_rounded(name, spread.max), spread.count);
}

static void write_figures(struct buffer *json, const struct run_set *set)
{
    struct figures medians = set->figures;
    size_t count = figures_count(&medians);
    for (size_t i = 0; i < count; i++)
        medians.all[i].value = spread_of(run_set_figure(set, i, 0)).median;
    json_write(json, "{schemaVersion:%d", REPORT_SCHEMA_VERSION);
    figures_write(json, medians.all, count);
    report_write_gaps(json, set->gaps);
    json_write(json, ",runCount:%zu,runs:", set->paths.count);
    string_list_write(json, &set->paths);
    json_write(json, ",spread:{");
    for (size_t i = 0; i < count; i++)
        write_spread(json, medians.all[i].name, spread_of(run_set_figure(set, i, 0)));
    json_write(json, "}");
}

static void write_functions(struct buffer *json, const struct report *report,
                            const struct function_rows *rows)
{
    json_write(json, ",functionCount:%zu,functions:[", rows->count);
    for (size_t i = 0; rows->items && i < report_rows(report, rows->count); i++) {
        const struct function_row *row = &rows->items[i];
        json_write_separator(json);
        json_write(json, "{");
        report_write_frame(json, "name", &row->function->frame);
        json_write(json, ",thread:%s,selfMs:%.3f,totalMs:%.3f,spread:{", row->function->thread,
                   row->self.median, row->total.median);
        write_spread(json, "selfMs", row->self);
        write_spread(json, "totalMs", row->total);
        json_write(json, "}}");
    }
    json_write(json, "]");
}

static void print_figures(const struct run_set *set)
{
    struct table table = {.align = "lrrrl"};
    table_cells(&table, "", "median", "middle half", "all runs", "", NULL);
    for (size_t i = 0; i < figures_count(&set->figures); i++) {
        struct figure figure = set->figures.all[i];
        struct spread spread = spread_of(run_set_figure(set, i, 0));
        figure.value = spread.median;
        table_cells(&table, figure.label, figure_text(figure).text, NULL);
        figure_range_cell(&table, figure.name, spread.lower_quartile, spread.upper_quartile, false);
        figure_range_cell(&table, figure.name, spread.min, spread.max, false);
        if (spread.count && spread.count < set->paths.count)
            table_cell(&table, "in %zu runs only", spread.count);
        else
            table_cells(&table, "", NULL);
    }
    table_print(&table);
}

static void print_functions(const struct report *report, const struct function_choice *choice,
                            const struct function_rows *rows)
{
    print_text("\n");
    struct table table = {.align = "rrrll"};
    table_cells(&table, "self", "total",
                choice->order == ORDER_TOTAL ? "total in all runs" : "self in all runs", "function",
                "where", NULL);
    for (size_t i = 0; i < report_rows(report, rows->count); i++) {
        const struct function_row *row = &rows->items[i];
        const struct spread *spread = choice->order == ORDER_TOTAL ? &row->total : &row->self;
        table_cells(&table, report_ms(row->self.median * 1000).text,
                    report_ms(row->total.median * 1000).text, NULL);
        figure_range_cell(&table, "Ms", spread->min, spread->max, false);
        report_function_cells(&table, &row->function->frame, row->function->thread);
    }
    table_print(&table);
    report_print_rest(report, rows->count);
}

bool run_set_summarize(const struct invocation *call, const struct run_reader *reader,
                       bool with_functions, struct error *err)
{
    const struct report *report = invocation_options(call, &report_options);
    struct run_set set = {0};
    bool ok = run_set_read(&set, call, reader, err);
    if (ok) {
        const struct function_choice *choice =
            with_functions ? invocation_options(call, &function_options) : NULL;
        struct function_rows rows =
            choice ? rank_functions(&set, choice) : (struct function_rows){0};
        struct buffer json = {0};
        write_figures(&json, &set);
        json_write(&json, ",typicalRun:%s", typical_run(&set, reader));
        if (choice)
            write_functions(&json, report, &rows);
        if (!report->json) {
            print_text("%zu run%s. For the details of a typical one, give %s\n\n", set.paths.count,
                       set.paths.count == 1 ? "" : "s", typical_run(&set, reader));
            print_figures(&set);
            if (choice)
                print_functions(report, choice, &rows);
        }
        free(rows.items);
        ok = budget_finish(call, &json, err);
    }
    run_set_free(&set);
    return ok;
}
