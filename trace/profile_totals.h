/* Adding up a profile's times. */
#pragma once

#include "trace/cpu_profile.h"

/* The last step of cpu_profile_build: given the samples, the functions and each node's parent,
 * fills in every time, link and rank. */
void profile_add_up(struct cpu_profile *profile);

/* For each group of functions, the time in which any of them was on the stack. `group_of` has a
 * number below `group_count` for each function. The caller frees the result. */
double *profile_group_totals(const struct cpu_profile *profile, const uint32_t *group_of,
                             size_t group_count);
