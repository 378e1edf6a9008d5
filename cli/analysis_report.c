#include "cli/analysis_report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/files.h"
#include "util/json_write.h"

const struct option_group source_map_options = {
    .title = "Source maps",
    .size = sizeof(char *),
    .rows =
        (const struct option[]){
            {"source-maps", OPTION_PATH, 0, "DIR",
             .help = "a build's folder with its .map files, for a file that holds no maps"},
            {0},
        },
};

const struct option_group function_options = {
    .title = "Functions",
    .size = sizeof(struct function_choice),
    .rows =
        (const struct option[]){
            {"sort", OPTION_CHOICE, offsetof(struct function_choice, order), "TIME",
             "rank functions by their own time, or with all that they call", "self",
             .choices = (const char *const[]){"self", "total", NULL}},
            {"owner", OPTION_CHOICE, offsetof(struct function_choice, owner), "OWNER",
             "list only this owner's functions", "any",
             .choices =
                 (const char *const[]){"app", "dependency", "tabcap", "browser", "any", NULL}},
            {0},
        },
};

bool function_is_chosen(const struct function_choice *choice, const struct original_frame *frame)
{
    return choice->owner == ANY_OWNER || choice->owner == (int)frame->owner;
}

struct trace_file *report_read(const struct invocation *call, const char *path, struct error *err)
{
    char *const *folder = invocation_options(call, &source_map_options);
    return trace_file_read(path, (struct trace_file_options){*folder, &call->progress}, err);
}

size_t report_rows(const struct report *report, size_t count)
{
    return report->top && (size_t)report->top < count ? (size_t)report->top : count;
}

void report_print_rest(const struct report *report, size_t count)
{
    if (report_rows(report, count) < count)
        print_text("and %zu more (--top 0 shows all)\n", count - report_rows(report, count));
}

struct short_text report_ms(double time_us)
{
    return figure_text((struct figure){"Ms", .value = time_us / 1000});
}

void report_warn(struct trace_file_gaps gaps, const char *path)
{
    const char *name = files_input_name(path);
    if (gaps.cut_short)
        print_note("warning: %s is cut short; the figures cover only what it holds", name);
    if (gaps.data_lost)
        print_note("warning: the browser lost data while it recorded %s; the figures cover only "
                   "what it kept",
                   name);
    if (gaps.is_virtual_clock)
        print_note(
            "warning: %s was taken on the virtual clock; its times are the machine's, not the "
            "page's, so frame rates and waits mean nothing",
            name);
    if (gaps.map_problem)
        print_note("warning: %s", gaps.map_problem);
}

void report_write_gaps(struct buffer *json, struct trace_file_gaps gaps)
{
    json_write(json, ",cutShort:%i,dataLoss:%i", gaps.cut_short, gaps.data_lost);
    if (gaps.is_virtual_clock)
        json_write(json, ",virtualClock:true");
}

void report_write_frame(struct buffer *json, const char *name_key,
                        const struct original_frame *frame)
{
    json_write_separator(json);
    json_write(json, "%s:%s,file:%s,line:%f,column:%f,owner:%s", name_key, frame->function_name,
               frame->file && *frame->file ? frame->file : NULL,
               frame->line ? (double)frame->line : NAN, frame->column ? (double)frame->column : NAN,
               code_owner_name(frame->owner));
}

void report_frame_cells(struct table *table, const struct original_frame *frame)
{
    report_function_cells(table, frame, MAIN_THREAD_NAME);
}

/* pnpm keeps a package in a folder that names all its peers, which would fill a row. */
static const char *without_package_store(const char *file)
{
    const char *store = file ? strstr(file, "node_modules/.pnpm/") : NULL;
    const char *inside = store ? strstr(store, "/node_modules/") : NULL;
    return inside ? inside + 1 : file;
}

void report_function_cells(struct table *table, const struct original_frame *frame,
                           const char *thread)
{
    struct buffer place = {0};
    const char *file = without_package_store(frame->file);
    if (file && *file && frame->line)
        buffer_printf(&place, "%s:%d ", file, frame->line);
    else if (file && *file)
        buffer_printf(&place, "%s ", file);
    if (frame->owner != OWNER_APP)
        buffer_printf(&place, "[%s] ", code_owner_name(frame->owner));
    if (!text_equals(thread, MAIN_THREAD_NAME))
        buffer_printf(&place, "in %s ", thread);
    if (place.size)
        buffer_truncate(&place, place.size - 1);
    table_cells(table, frame->function_name ? frame->function_name : "-", buffer_text(&place),
                NULL);
    buffer_free(&place);
}

size_t figures_count(const struct figures *figures)
{
    return figures_find(figures, NULL);
}

size_t figures_find(const struct figures *figures, const char *name)
{
    size_t index = 0;
    while (figures->all[index].name && !text_equals(figures->all[index].name, name))
        index++;
    return index;
}

const char *figure_verdict(struct figure figure, enum change change)
{
    if (change == CHANGE_UNKNOWN)
        return NULL;
    if (change == CHANGE_NONE)
        return "same";
    return (change == CHANGE_UP) == figure.more_is_better ? "better" : "worse";
}

void figure_range_cell(struct table *table, const char *name, double low, double high,
                       bool is_change)
{
    struct short_text from = figure_text((struct figure){name, .value = low});
    struct short_text to = figure_text((struct figure){name, .value = high});
    if (isnan(low))
        table_cells(table, "-", NULL);
    else
        table_cell(table, "%s%.*s to %s%s", is_change && low > 0 ? "+" : "",
                   (int)strcspn(from.text, " "), from.text, is_change && high > 0 ? "+" : "",
                   to.text);
}

struct short_text figure_text(struct figure figure)
{
    struct short_text out = {"-"};
    if (isnan(figure.value))
        return out;
    if (text_ends_with(figure.name, "Ms"))
        snprintf(out.text, sizeof out.text, "%.1f ms", figure.value);
    else if (text_ends_with(figure.name, "Count"))
        snprintf(out.text, sizeof out.text, "%.10g", figure.value);
    else
        snprintf(out.text, sizeof out.text, "%.*f", figure.value == trunc(figure.value) ? 0 : 3,
                 figure.value);
    return out;
}

double figure_rounded(const char *name, double value)
{
    return text_ends_with(name, "Ms") ? round(value * 1000) / 1000 : value;
}

void figures_write(struct buffer *json, const struct figure *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_write(json, ",%s:%f", figures[i].name,
                   figure_rounded(figures[i].name, figures[i].value));
}
