/* How much a figure depends on the speed that the machine had in each run. Pure.
 *
 * A dependence is a power: at half the speed, a figure is 2^dependence times as large. Work has
 * about 1, and a wait for the network or a timer has 0. */
#pragma once

#include "trace/statistics.h"

struct speed_dependence {
    double least, likely, most;
};

/* Whether each run has a speed, and they differ by enough to matter. */
bool speeds_vary(struct series before, struct series after);

/* Learns it from the runs within each side, so that a change of the build is not taken for the
 * machine's. All 0 unless speeds_vary. */
struct speed_dependence speed_dependence_of(struct series before, struct series after);
