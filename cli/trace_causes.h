/* The part of a trace's summary that says why: as JSON, and as a few lines of advice. */
#pragma once

#include "cli/analysis_report.h"
#include "trace/trace_summary.h"

/* Appends the members lcp, renderBlocking, longestRequestChain, layoutShifts and worstInteraction.
 */
void trace_causes_write(struct buffer *json, const struct report *report,
                        const struct trace_summary *summary);

/* Prints nothing if there is nothing to explain. */
void trace_advice_print(const struct trace_summary *summary);
