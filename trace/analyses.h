/* The parts of trace_summarize, a file each. They sort the trace's lists as they need. */
#pragma once

#include "trace/trace_file_data.h"

/* The URL, FCP, LCP and CLS. */
void summarize_page_load(struct trace_summary *summary, struct trace_file *trace);

/* Interactions, marks and measures. */
void summarize_timings(struct trace_summary *summary, struct trace_file *trace);

/* Long tasks, time by kind of work and forced layouts. Needs the summary's profile. */
void summarize_main_thread(struct trace_summary *summary, struct trace_file *trace);

void summarize_frames(struct trace_summary *summary, struct trace_file *trace);
