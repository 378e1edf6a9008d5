/* A trace or a .cpuprofile, read once and reduced to what the summaries need. Memory grows with the
 * number of events that matter, not with the file. One thread at a time. */
#pragma once

#include "trace/script_maps.h"
#include "util/progress.h"

struct trace_file;

struct trace_file_options {
    const char *source_map_folder;   /* may be NULL */
    const struct progress *progress; /* may be NULL */
};

/* What may make a summary fall short of the truth. */
struct trace_file_gaps {
    bool cut_short;          /* the file ends early; all whole events before that count */
    bool data_lost;          /* the browser's trace buffer overflowed */
    const char *map_problem; /* see script_maps_problem */
    bool is_virtual_clock;   /* the page's time was not the one in the file */
};

/* Reads a file of either kind, gzipped or not; "-" is standard input. */
struct trace_file *trace_file_read(const char *path, struct trace_file_options options,
                                   struct error *err);

/* Ask after the analysis: maps are parsed when they are first needed. */
struct trace_file_gaps trace_file_gaps(const struct trace_file *trace);

/* Whether the page's long tasks spent much of their time off the processor, as on a busy machine.
 */
bool trace_file_lacked_processor(const struct trace_file *trace);

/* What tabcap measured of the core that ran the page, or NaN. Only ratios of it mean anything. */
double trace_file_machine_speed(const struct trace_file *trace);

/* The JSON object of the device and throttling that tabcap recorded under, or NULL for none. */
const char *trace_file_conditions(const struct trace_file *trace);

/* Accepts NULL. */
void trace_file_free(struct trace_file *trace);
