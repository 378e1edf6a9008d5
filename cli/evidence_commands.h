/* The options of "tabcap open" for --keep-last. They fill a struct run_options. */
#pragma once

#include "cli/session_call.h"

extern const struct option_group keep_last_options;

/* Fails if one of them is given without --keep-last. */
bool keep_last_check(const struct option_values *given, struct error *err);
