/* How long work tells its caller where it is, and learns that it should stop. */
#pragma once

#include "util/wait.h"

struct progress {
    /* Called on the working thread, possibly very often; `fraction` is 0 to 1. May be NULL. */
    void (*report)(void *context, const char *stage, double fraction);
    void *context;
    const struct cancel *cancel; /* may be NULL */
};

/* Reports, and fails with ERROR_CANCELLED if the work should stop. `progress` may be NULL. */
bool progress_step(const struct progress *progress, const char *stage, double fraction,
                   struct error *err);
