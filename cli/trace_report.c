#include "cli/trace_report.h"

#include <math.h>

#include "cli/trace_causes.h"
#include "util/json_write.h"

static double main_thread_count(const struct trace_summary *summary, size_t count)
{
    return summary->has_main_thread ? (double)count : NAN;
}

struct figures trace_figures(const struct trace_summary *summary)
{
    const double *work_us = summary->work_us;
    return (struct figures){{
        {"durationMs", "Duration", summary->duration_us / 1000},
        {"fcpMs", "First contentful paint", summary->fcp_us / 1000},
        {"lcpMs", "Largest contentful paint", summary->lcp_us / 1000},
        {"cls", "Cumulative layout shift", summary->cls},
        {"inpMs", "Worst interaction (INP)", summary->worst_interaction.duration_us / 1000},
        {"interactionCount", "Interactions", (double)summary->interaction_count},
        {"longTaskCount", "Long tasks", main_thread_count(summary, summary->long_tasks.count)},
        {"blockingMs", "Blocking time", summary->blocking_us / 1000},
        {"frameCount", "Frames", (double)summary->frame_count, .more_is_better = true},
        {"droppedFrameCount", "Dropped frames", (double)summary->dropped_frame_count},
        {"forcedLayoutCount", "Forced layouts",
         main_thread_count(summary, summary->forced_layout_count)},
        {"forcedLayoutMs", "Forced layout time", summary->forced_layout_us / 1000},
        {"scriptingMs", "Scripting", work_us[WORK_SCRIPTING] / 1000},
        {"gcMs", "Garbage collection", work_us[WORK_GC] / 1000},
        {"renderingMs", "Style and layout", work_us[WORK_RENDERING] / 1000},
        {"paintingMs", "Painting", work_us[WORK_PAINTING] / 1000},
        {"loadingMs", "Parsing HTML and CSS", work_us[WORK_LOADING] / 1000},
        {"otherMs", "Other work", work_us[WORK_OTHER] / 1000},
    }};
}

static double since_start_ms(const struct trace_summary *summary, double at_us)
{
    return (at_us - summary->start_us) / 1000;
}

static void write_main_thread(struct buffer *json, const struct report *report,
                              const struct trace_summary *summary)
{
    json_write(json, ",longTasks:[");
    for (size_t i = 0; i < report_rows(report, summary->long_tasks.count); i++) {
        const struct long_task *task = &summary->long_tasks.items[i];
        json_write_separator(json);
        json_write(json, "{startMs:%.3f,durationMs:%.3f,kind:%s",
                   since_start_ms(summary, task->start_us), task->duration_us / 1000,
                   work_kind_name(task->kind));
        report_write_frame(json, "function", &task->blamed);
        json_write(json, ",functionMs:%.3f}",
                   task->blamed.function_name ? task->blamed_us / 1000 : NAN);
    }
    json_write(json, "],forcedLayouts:[");
    for (size_t i = 0; i < report_rows(report, summary->forced_layouts.count); i++) {
        const struct forced_layout *layout = &summary->forced_layouts.items[i];
        json_write_separator(json);
        json_write(json, "{count:%zu,durationMs:%.3f", layout->count, layout->duration_us / 1000);
        report_write_frame(json, "function", &layout->place);
        json_write(json, "}");
    }
    json_write(json, "]");
}

static void write_user_timing(struct buffer *json, const struct report *report,
                              const struct trace_summary *summary)
{
    json_write(json, ",markCount:%zu,marks:[", summary->marks.count);
    for (size_t i = 0; i < report_rows(report, summary->marks.count); i++) {
        const struct user_timing *mark = &summary->marks.items[i];
        json_write_separator(json);
        json_write(json, "{name:%s,startMs:%.3f}", mark->name,
                   since_start_ms(summary, mark->start_us));
    }
    json_write(json, "],measureCount:%zu,measures:[", summary->measures.count);
    for (size_t i = 0; i < report_rows(report, summary->measures.count); i++) {
        const struct user_timing *measure = &summary->measures.items[i];
        json_write_separator(json);
        json_write(json, "{name:%s,startMs:%.3f,durationMs:%.3f}", measure->name,
                   since_start_ms(summary, measure->start_us), measure->duration_us / 1000);
    }
    json_write(json, "]");
}

void trace_report_write(struct buffer *json, const struct report *report,
                        const struct trace_summary *summary, const struct trace_file *trace)
{
    struct figures figures = trace_figures(summary);
    json_write(json, "{schemaVersion:%d,url:%s", REPORT_SCHEMA_VERSION, summary->url);
    figures_write(json, figures.all, figures_count(&figures));
    report_write_gaps(json, trace_file_gaps(trace));
    json_write(json, ",tabcapMs:%.3f,conditions:%p,lcpElement:%s",
               summary->work_us[WORK_TABCAP] / 1000, trace_file_conditions(trace),
               summary->lcp_element);
    trace_causes_write(json, report, summary);
    write_main_thread(json, report, summary);
    write_user_timing(json, report, summary);
}

static void print_figures(const struct trace_summary *summary)
{
    struct figures figures = trace_figures(summary);
    const struct interaction *worst = &summary->worst_interaction;
    struct table table = {.align = "lrl"};
    for (size_t i = 0; i < figures_count(&figures); i++) {
        struct figure figure = figures.all[i];
        table_cells(&table, figure.label, figure_text(figure).text, NULL);
        if (text_equals(figure.name, "lcpMs") && summary->lcp_element)
            table_cells(&table, summary->lcp_element, NULL);
        else if (text_equals(figure.name, "inpMs") && worst->type)
            table_cell(&table, "%s: %s waiting, %s in handlers, %s to paint", worst->type,
                       report_ms(worst->input_delay_us).text, report_ms(worst->processing_us).text,
                       report_ms(worst->presentation_us).text);
        else
            table_cells(&table, "", NULL);
    }
    if (summary->work_us[WORK_TABCAP] > 0)
        table_cells(&table, "tabcap's own work", report_ms(summary->work_us[WORK_TABCAP]).text,
                    "left out of the above", NULL);
    table_print(&table);
}

static void print_long_tasks(const struct report *report, const struct trace_summary *summary)
{
    print_text("\nLong tasks\n");
    struct table table = {.align = "rrlll"};
    table_cells(&table, "duration", "at", "mostly", "function", "where", NULL);
    for (size_t i = 0; i < report_rows(report, summary->long_tasks.count); i++) {
        const struct long_task *task = &summary->long_tasks.items[i];
        table_cells(&table, report_ms(task->duration_us).text,
                    report_ms(task->start_us - summary->start_us).text, work_kind_name(task->kind),
                    NULL);
        report_frame_cells(&table, &task->blamed);
    }
    table_print(&table);
    report_print_rest(report, summary->long_tasks.count);
}

static void print_forced_layouts(const struct report *report, const struct trace_summary *summary)
{
    print_text("\nForced layouts\n");
    struct table table = {.align = "rrll"};
    table_cells(&table, "time", "count", "function", "where", NULL);
    for (size_t i = 0; i < report_rows(report, summary->forced_layouts.count); i++) {
        const struct forced_layout *layout = &summary->forced_layouts.items[i];
        table_cells(&table, report_ms(layout->duration_us).text, NULL);
        table_cell(&table, "%zu", layout->count);
        report_frame_cells(&table, &layout->place);
    }
    table_print(&table);
    report_print_rest(report, summary->forced_layouts.count);
}

static void print_timings(const struct report *report, const struct trace_summary *summary,
                          const struct user_timing *timings, size_t count, bool measures)
{
    if (!count)
        return;
    print_text("\n%s\n", measures ? "Measures" : "Marks");
    struct table table = {.align = measures ? "rrl" : "rl"};
    if (measures)
        table_cells(&table, "duration", NULL);
    table_cells(&table, "at", "name", NULL);
    for (size_t i = 0; i < report_rows(report, count); i++) {
        if (measures)
            table_cells(&table, report_ms(timings[i].duration_us).text, NULL);
        table_cells(&table, report_ms(timings[i].start_us - summary->start_us).text,
                    timings[i].name, NULL);
    }
    table_print(&table);
    report_print_rest(report, count);
}

void trace_report_print(const struct report *report, const struct trace_summary *summary)
{
    print_text("%s\n\n", summary->url ? summary->url : "The trace names no web page.");
    print_figures(summary);
    trace_advice_print(summary);
    if (summary->long_tasks.count)
        print_long_tasks(report, summary);
    if (summary->forced_layouts.count)
        print_forced_layouts(report, summary);
    print_timings(report, summary, summary->measures.items, summary->measures.count, true);
    print_timings(report, summary, summary->marks.items, summary->marks.count, false);
}
