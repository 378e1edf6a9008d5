/* Tells from the samples when tabcap's own code held the page's main thread. */
#pragma once

#include "trace/cpu_profile.h"
#include "trace/time_ranges.h"

/* Less than this in a task is a stray sample or two, and the task keeps DevTools' figures. */
#define LEAST_TABCAP_WORK_US 1000

/* Replaces the contents of `found` with the parts of a task that were tabcap's. */
void find_tabcap_work(const struct cpu_profile *profile, const struct profile_thread *thread,
                      struct time_range task, struct time_ranges *found);
