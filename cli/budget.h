/* --budget NAME=LIMIT: limits on a summary's figures, named as in its JSON, or on their change in a
 * diff. */
#pragma once

#include "cli/analysis_report.h"

extern const struct option_group budget_options;

/* Checks the form of each budget, so that a slip fails before a long read. */
bool budget_validate(const struct invocation *call, struct error *err);

/* `json` is the summary without its closing brace. Adds the verdicts, and under --json prints it;
 * either way it is freed. Fails with ERROR_CHECK if a figure is over its limit or missing. */
bool budget_finish(const struct invocation *call, struct buffer *json, struct error *err);

/* In a diff, a limit may also be on the change: +10% or +50. */
extern const struct option_group change_budget_options;

bool budget_validate_changes(const struct invocation *call, struct error *err);

/* Whether a diff has a budget for that figure. */
bool budget_names(const struct invocation *call, const char *figure_name);

/* Like budget_finish, with a comparison for each figure. A change is over its limit only if it is
 * also more than noise. Too few runs to tell that are an ERROR_USAGE. */
bool budget_finish_changes(const struct invocation *call, const struct figures *figures,
                           const struct comparison *comparisons, struct buffer *json,
                           struct error *err);
