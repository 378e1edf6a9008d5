/* The last step of cpu_profile_build. */
#pragma once

#include "trace/cpu_profile.h"

/* Given the samples, the functions and each node's parent, fills in every time, link and rank. */
void profile_add_up(struct cpu_profile *profile);
