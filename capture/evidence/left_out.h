/* --evidence-without: the parts of a bundle that a user may leave out. */
#pragma once

#include "capture/options.h"

bool left_out_check(const struct run_options *run, struct error *err);

/* `part` is one of the option's values, such as "trace". */
bool is_left_out(const struct run_options *run, const char *part);
