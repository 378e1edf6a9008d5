/* What the profile, trace, coverage and har commands share. */
#pragma once

#include "cli/command.h"
#include "cli/print.h"
#include "trace/cpu_profile.h"
#include "trace/statistics.h"
#include "util/text.h"

/* Of the JSON that these commands print. */
#define REPORT_SCHEMA_VERSION 1

/* --source-maps */
extern const struct option_group source_map_options;

enum function_order {
    ORDER_SELF,
    ORDER_TOTAL,
};

#define ANY_OWNER (OWNER_BROWSER + 1)

/* --sort and --owner */
extern const struct option_group function_options;

struct function_choice {
    enum function_order order;
    int owner; /* an enum code_owner, or ANY_OWNER */
};

bool function_is_chosen(const struct function_choice *choice, const struct original_frame *frame);

struct trace_file *report_read(const struct invocation *call, const char *path, struct error *err);

/* How many of `count` rows --top allows. */
size_t report_rows(const struct report *report, size_t count);

/* Says under a table that --top left rows out, if it did. */
void report_print_rest(const struct report *report, size_t count);

/* "12.3 ms", or "-" for NaN. */
struct short_text report_ms(double time_us);

/* Warns on standard error of whatever the trace lacks. */
void report_warn(struct trace_file_gaps gaps, const char *path);

/* Appends the members cutShort and dataLoss. */
void report_write_gaps(struct buffer *json, struct trace_file_gaps gaps);

/* Appends the members `name_key`, file, line, column and owner, with null for what is unknown. */
void report_write_frame(struct buffer *json, const char *name_key,
                        const struct original_frame *frame);

/* Adds two cells: the function, and "file:line" with its owner unless that is the app. */
void report_frame_cells(struct table *table, const struct original_frame *frame);

/* The same, and the thread unless that is the main one. */
void report_function_cells(struct table *table, const struct original_frame *frame,
                           const char *thread);

/* One number of a summary, by its name in JSON, which ends in "Ms" if it is a time. */
struct figure {
    const char *name;
    const char *label;
    double value; /* NaN if the file does not measure it */
    bool more_is_better;
};

#define MAX_FIGURES 24

/* Those that diffs compare. A NULL name ends them. */
struct figures {
    struct figure all[MAX_FIGURES + 1];
};

size_t figures_count(const struct figures *figures);

/* The index of the one with that name, or else their count. */
size_t figures_find(const struct figures *figures, const char *name);

/* "better", "worse" or "same"; NULL for CHANGE_UNKNOWN. */
const char *figure_verdict(struct figure figure, enum change change);

/* Adds a cell such as "1.5 to 3.0 ms". For a change, with signs. */
void figure_range_cell(struct table *table, const char *name, double low, double high,
                       bool is_change);

struct short_text figure_text(struct figure figure);

/* A time to the microsecond: further digits are noise from subtraction. */
double figure_rounded(const char *name, double value);

/* Appends a member for each. */
void figures_write(struct buffer *json, const struct figure *figures, size_t count);
