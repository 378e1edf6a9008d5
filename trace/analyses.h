/* The parts of trace_summarize, a file each. They sort the trace's lists as they need. */
#pragma once

#include "trace/trace_file_data.h"

/* The URL, FCP and LCP, and why they came when they did. Leaves only the main frame's navigations,
 * and the requests by time. */
void summarize_page_load(struct trace_summary *summary, struct trace_file *trace);

/* A navigation and its paints, any of which may be NULL. */
struct load {
    const struct navigation *navigation;
    const struct paint *first, *first_contentful, *largest;
    double end_us; /* when the next one began */
};

/* The part of summarize_page_load that looks at requests. */
void summarize_load_causes(struct trace_summary *summary, struct trace_file *trace,
                           const struct load *load);

static inline double request_start_us(const struct request *request)
{
    return request->announced_us > 0 ? request->announced_us : request->first_sent_us;
}

/* One that never finished ends where it was last heard of. */
static inline double request_end_us(const struct request *request)
{
    if (request->finished_us > 0)
        return request->finished_us;
    return request->announced_us > 0 ? request->announced_us : request->last_sent_us;
}

/* CLS, and each shift's causes. After summarize_page_load. */
void summarize_layout_shifts(struct trace_summary *summary, struct trace_file *trace);

/* Long tasks, time by kind of work and forced layouts. Needs the summary's profile. */
void summarize_main_thread(struct trace_summary *summary, struct trace_file *trace);

/* The original place of a span that has a frame. */
struct original_frame span_place(struct trace_file *trace, const struct span *span);

/* After summarize_main_thread. */
void summarize_interactions(struct trace_summary *summary, struct trace_file *trace);

/* Marks and measures. */
void summarize_user_timing(struct trace_summary *summary, struct trace_file *trace);

void summarize_frames(struct trace_summary *summary, struct trace_file *trace);
