/* The report of "profile diff" and "trace diff": figures side by side, then the functions whose
 * self time changed. */
#pragma once

#include "cli/analysis_report.h"

struct diff_side {
    const struct trace_file *trace;
    const struct cpu_profile *profile;
    const struct figure *figures; /* the same ones on both sides */
};

void report_diff(const struct report *report, struct diff_side before, struct diff_side after,
                 size_t figure_count);
