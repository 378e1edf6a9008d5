/* A trace's summary as JSON and as text. */
#pragma once

#include "cli/analysis_report.h"
#include "trace/trace_summary.h"

struct figures trace_figures(const struct trace_summary *summary);

/* Appends the object, less its closing brace. */
void trace_report_write(struct buffer *json, const struct report *report,
                        const struct trace_summary *summary, const struct trace_file *trace);

void trace_report_print(const struct report *report, const struct trace_summary *summary);
