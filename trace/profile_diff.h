/* How each function's self time differs between two profiles. It borrows from both. */
#pragma once

#include "trace/cpu_profile.h"

/* Functions match by name and file, since an edit moves lines: namesakes in a file add up. */
struct function_change {
    struct original_frame frame; /* the hottest namesake, in the later profile if it is there */
    double before_us, after_us;
};

/* By growth, the largest first. Free its `items`. */
struct function_changes {
    struct function_change *items;
    size_t count, capacity;
};

struct function_changes profile_diff(const struct cpu_profile *before,
                                     const struct cpu_profile *after);
