#include "cli/analysis_diff.h"

#include "trace/profile_diff.h"
#include "util/json_write.h"

/* Less than this is one sample more or fewer. */
#define LEAST_CHANGE_US 1000

/* The change that ranks `rank` among the slower (`sign` 1) or faster (-1) functions, or NULL. */
static const struct function_change *ranked_change(const struct function_changes *changes,
                                                   const struct report *report, int sign,
                                                   size_t rank)
{
    if (rank >= report_rows(report, changes->count))
        return NULL;
    const struct function_change *change =
        &changes->items[sign > 0 ? rank : changes->count - 1 - rank];
    return (change->after_us - change->before_us) * sign >= LEAST_CHANGE_US ? change : NULL;
}

static void write_changes(struct buffer *json, const struct report *report,
                          const struct cpu_profile *before, const struct cpu_profile *after)
{
    struct function_changes changes = profile_diff(before, after);
    for (int sign = 1; sign >= -1; sign -= 2) {
        json_write(json, ",%s:[", sign > 0 ? "slower" : "faster");
        const struct function_change *change;
        for (size_t i = 0; (change = ranked_change(&changes, report, sign, i)); i++) {
            json_write_separator(json);
            json_write(json, "{");
            report_write_frame(json, "name", &change->frame);
            json_write(json, ",beforeMs:%.3f,afterMs:%.3f,deltaMs:%.3f}", change->before_us / 1000,
                       change->after_us / 1000, (change->after_us - change->before_us) / 1000);
        }
        json_write(json, "]");
    }
    free(changes.items);
}

static void print_changes(const struct report *report, const struct cpu_profile *before,
                          const struct cpu_profile *after)
{
    struct function_changes changes = profile_diff(before, after);
    for (int sign = 1; sign >= -1; sign -= 2) {
        if (!ranked_change(&changes, report, sign, 0))
            continue;
        print_text("\n%s, by self time\n", sign > 0 ? "Slower" : "Faster");
        struct table table = {.align = "rrrll"};
        table_cells(&table, "change", "before", "after", "function", "where", NULL);
        const struct function_change *change;
        for (size_t i = 0; (change = ranked_change(&changes, report, sign, i)); i++) {
            table_cell(&table, "%+.1f ms", (change->after_us - change->before_us) / 1000);
            table_cells(&table, report_ms(change->before_us).text, report_ms(change->after_us).text,
                        NULL);
            report_frame_cells(&table, &change->frame);
        }
        table_print(&table);
    }
    free(changes.items);
}

static void write_figures(struct buffer *json, const struct figure *before,
                          const struct figure *after, size_t count)
{
    json_write(json, ",figures:{");
    for (size_t i = 0; i < count; i++) {
        const char *name = before[i].name;
        json_write_separator(json);
        json_write(json, "%s:{before:%f,after:%f,delta:%f}", name,
                   figure_rounded(name, before[i].value), figure_rounded(name, after[i].value),
                   figure_rounded(name, after[i].value - before[i].value));
    }
    json_write(json, "}");
}

static void print_figures(const struct figure *before, const struct figure *after, size_t count)
{
    struct table table = {.align = "lrrr"};
    table_cells(&table, "", "before", "after", "change", NULL);
    for (size_t i = 0; i < count; i++) {
        struct figure change = {before[i].name, .value = after[i].value - before[i].value};
        table_cells(&table, before[i].label, figure_text(before[i]).text,
                    figure_text(after[i]).text, NULL);
        table_cell(&table, "%s%s", change.value > 0 ? "+" : "", figure_text(change).text);
    }
    table_print(&table);
}

void report_diff(const struct report *report, struct diff_side before, struct diff_side after,
                 size_t figure_count)
{
    /* Against a trace without samples, every function would look new. */
    if (!before.profile->threads.count || !after.profile->threads.count)
        after.profile = before.profile;
    if (!report->json) {
        print_figures(before.figures, after.figures, figure_count);
        print_changes(report, before.profile, after.profile);
        return;
    }
    struct trace_file_gaps gaps = trace_file_gaps(before.trace);
    gaps.cut_short |= trace_file_gaps(after.trace).cut_short;
    gaps.data_lost |= trace_file_gaps(after.trace).data_lost;
    struct buffer json = {0};
    json_write(&json, "{schemaVersion:%d", REPORT_SCHEMA_VERSION);
    report_write_gaps(&json, gaps);
    write_figures(&json, before.figures, after.figures, figure_count);
    write_changes(&json, report, before.profile, after.profile);
    json_write(&json, "}");
    print_json(&json);
}
