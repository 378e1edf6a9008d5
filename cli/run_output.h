/* Prints a run: its log as it comes, in vitexec's format, or one JSON object at its end. Start one
 * as {.json = ...}. One thread at a time. */
#pragma once

#include "capture/run/run.h"

struct run_output {
    bool json;
    bool began;
    struct buffer logs; /* the items of a JSON array */
    size_t omitted_logs;
};

/* A line_reader. */
void run_output_line(void *output, enum line_kind kind, const char *text);

/* Prints the rest, and fails as the run did. */
bool run_output_end(struct run_output *output, const struct run_result *result, struct error *err);
