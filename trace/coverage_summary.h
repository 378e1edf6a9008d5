/* Unused code, by the file that it was written in and by package. Sizes are UTF-8 bytes of the code
 * as it was served. */
#pragma once

#include "trace/coverage.h"

struct code_size {
    double total_bytes, unused_bytes;
};

struct coverage_row {
    struct code_size size;
    char *name;
    enum code_type type; /* not of a package */
    char *package;       /* of a file */
};

/* Most unused first. */
struct coverage_rows {
    struct coverage_row *items;
    size_t count, capacity;
    struct intern keys;
};

struct coverage_summary {
    struct code_size by_type[2];
    struct coverage_rows files;  /* original ones */
    struct coverage_rows served; /* scripts and style sheets as the page loaded them */
    struct coverage_rows packages;
    struct error map_problem; /* why the first unusable map was passed over */
};

/* `map_folder` is as in script_maps_set_folder, or NULL. `summary` starts as {0}. */
void coverage_summarize(struct coverage_summary *summary, const struct coverage *coverage,
                        const char *map_folder);

void coverage_summary_free(struct coverage_summary *summary);
