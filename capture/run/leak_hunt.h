/* --find-leaks: repeats a script, with a heap snapshot after each time, and says what grows. */
#pragma once

#include "capture/run/execution.h"
#include "capture/run/run.h"

/* `warm_up` has run already, and is the pattern for the repetitions. The verdict goes into the
 * result's `report` and `details`, and a leak is also an ERROR_CHECK. */
bool leak_hunt(const struct execution *warm_up, const struct run_request *request, struct wait wait,
               struct run_result *result);
