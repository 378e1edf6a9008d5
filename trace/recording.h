/* A trace or a .cpuprofile, read once and reduced to what the summaries need. Memory grows with the
 * number of events that matter, not with the file. One thread at a time. */
#pragma once

#include "trace/script_maps.h"
#include "util/progress.h"

struct recording;

struct recording_options {
    const char *source_map_folder;   /* may be NULL */
    const struct progress *progress; /* may be NULL */
};

/* What may make a summary fall short of the truth. */
struct recording_gaps {
    bool cut_short;          /* the file ends early; all whole events before that count */
    bool data_lost;          /* the browser's trace buffer overflowed */
    const char *map_problem; /* see script_maps_problem */
};

/* Reads a file of either kind, gzipped or not; "-" is standard input. */
struct recording *recording_read(const char *path, struct recording_options options,
                                 struct error *err);

/* Ask after the analysis: maps are parsed when they are first needed. */
struct recording_gaps recording_gaps(const struct recording *recording);

/* Accepts NULL. */
void recording_free(struct recording *recording);
