/* The steps of a bundle, made fit to run. They come from a stranger. Pure. */
#pragma once

#include "util/error.h"
#include "util/json.h"

/* Fails, naming the step, unless all that the array does stays inside the page. */
bool replay_steps_check(const cJSON *steps, struct error *err);

/* How long their pauses last in all. */
double replay_steps_seconds(const cJSON *steps);

/* For a bundle with no steps of its own, as those of 0.1.0: appends to an array what a row of its
 * timeline says was done. `last_ms` is the time of the latest step, and starts at 0. */
void replay_steps_add_row(cJSON *steps, const cJSON *row, double *last_ms);
