/* The numbered files that --repeat writes into a folder, and that summaries and diffs read. */
#pragma once

#include "util/string_list.h"

/* Those of one capture are STEM-1.EXTENSION, STEM-2.EXTENSION... */
struct run_file_kind {
    const char *stem;
    const char *extension; /* with its dot; "" for a folder */
};

extern const struct run_file_kind trace_files, profile_files, coverage_files;

/* The caller frees it. */
char *run_file_path(const char *folder, const struct run_file_kind *kind, int number);

/* Appends the paths in `folder` that have the kind's extension, gzipped or not, in natural order.
 * With `numbered`, only those that --repeat could have written. */
bool run_files_list(const char *folder, const struct run_file_kind *kind, bool numbered,
                    struct string_list *paths, struct error *err);
