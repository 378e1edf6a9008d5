/* What the profile, trace and har commands share. */
#pragma once

#include "cli/command.h"
#include "cli/print.h"
#include "trace/cpu_profile.h"
#include "util/text.h"

/* Of the JSON that these commands print. */
#define REPORT_SCHEMA_VERSION 1

/* --source-maps */
extern const struct option_group source_map_options;

/* Reads the file that operand number `operand` names. */
struct trace_file *report_read(const struct invocation *call, size_t operand, struct error *err);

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

/* One number of a summary, by its name in JSON, which ends in "Ms" if it is a time. */
struct figure {
    const char *name;
    const char *label;
    double value; /* NaN if the file does not measure it */
};

struct short_text figure_text(struct figure figure);

/* A time to the microsecond: further digits are noise from subtraction. */
double figure_rounded(const char *name, double value);

/* Appends a member for each. */
void figures_write(struct buffer *json, const struct figure *figures, size_t count);
