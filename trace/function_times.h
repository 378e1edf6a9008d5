/* Each function's time in each of several profiles, which need not stay in memory. Start one as
 * {.run_count = N}.
 *
 * Functions match by name, file and kind of thread, since an edit moves lines and a build renames a
 * worker's script. So namesakes in a file add up. */
#pragma once

#include "trace/cpu_profile.h"
#include "util/intern.h"

struct timed_function {
    /* Of the hottest namesake in the last run that has one. The table owns the strings. */
    struct original_frame frame;
    char *thread;
    double *self_ms, *total_ms; /* by run */
};

struct function_times {
    size_t run_count;
    VECTOR(struct timed_function) functions;
    struct intern keys;
};

void function_times_add(struct function_times *times, size_t run,
                        const struct cpu_profile *profile);
void function_times_free(struct function_times *times);
