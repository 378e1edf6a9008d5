/* --budget NAME=LIMIT: limits on a summary's figures, named as in its JSON. */
#pragma once

#include "cli/command.h"

extern const struct option_group budget_options;

/* Checks the form of each budget, so that a slip fails before a long read. */
bool budget_validate(const struct invocation *call, struct error *err);

/* `json` is the summary without its closing brace. Adds the verdicts, and under --json prints it;
 * either way it is freed. Fails with ERROR_CHECK if a figure is over its limit or missing. */
bool budget_finish(const struct invocation *call, struct buffer *json, struct error *err);
