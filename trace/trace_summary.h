/* What a trace says about its page, with the figures that DevTools' Performance panel shows.
 *
 *     struct trace_file *trace = trace_file_read(path, (struct trace_file_options){0}, err);
 *     struct trace_summary summary = {0};
 *     if (trace && trace_summarize(&summary, trace, err))
 *         ...
 *     trace_summary_free(&summary);
 *     trace_file_free(trace);
 *
 * The summary borrows strings from the trace. `start_us` fields are the trace's own timestamps,
 * which are the browser's CLOCK_MONOTONIC. A time that the trace does not give is NaN. */
#pragma once

#include "trace/cpu_profile.h"
#include "trace/time_ranges.h"

#define LONG_TASK_US 50000

enum work_kind {
    WORK_SCRIPTING,
    WORK_GC,
    WORK_RENDERING,
    WORK_PAINTING,
    WORK_LOADING,
    WORK_OTHER,
    WORK_TABCAP, /* what tabcap ran in the page, which is in none of the page's figures */
    WORK_KIND_COUNT,
};

struct long_task {
    double start_us, duration_us;
    enum work_kind kind; /* that took most of it */
    /* The function that took most of it, with the libraries and built-ins that it called. The name
     * and file are NULL if script played little part. */
    struct original_frame blamed;
    double blamed_us;
};

/* Style and layout work that a script had to wait for, added up by the place that asked. */
struct forced_layout {
    struct original_frame place; /* the name and file are NULL if it is unknown */
    size_t count;
    double duration_us;
};

/* A performance.mark(), whose duration is 0, or a performance.measure(). */
struct user_timing {
    const char *name;
    double start_us, duration_us;
};

/* One of the app's functions, within an interaction. */
struct interaction_function {
    struct original_frame frame;
    const char *thread;
    double own_us;   /* with the libraries and built-ins that it called */
    double total_us; /* with the app's other functions too */
};

struct interaction {
    const char *type; /* of the DOM event; NULL if there was no interaction */
    double start_us, duration_us;
    double input_delay_us, processing_us, presentation_us; /* the three parts of the duration */
    const char *target; /* the element, as Blink names it: "BUTTON id='buy'"; may be NULL */
    VECTOR(struct interaction_function) functions; /* the most `own_us` first */
};

/* Why the largest paint came when it did. The four times add up to it. */
struct lcp_causes {
    const char *url;                                         /* of the image; NULL for text */
    double ttfb_us, load_delay_us, load_us, render_delay_us; /* the middle two are NaN for text */
    /* These hold only if `has_request`. */
    bool has_request;
    bool lazy;
    bool discoverable; /* in the document's own HTML, or preloaded */
    bool priority_hinted;
};

struct timed_request {
    const char *url;
    double start_us, duration_us;
};

struct timed_requests {
    struct timed_request *items;
    size_t count, capacity;
};

/* The surest first. */
enum shift_cause {
    SHIFT_BY_FONT,
    SHIFT_BY_FRAME,
    SHIFT_BY_IMAGE,
    SHIFT_CAUSE_COUNT,
};

struct layout_shift {
    double start_us, score;
    const char *element; /* the largest that moved; may be NULL */
    /* NULL where that was no cause, and "" where the trace does not give the URL. */
    const char *cause_urls[SHIFT_CAUSE_COUNT];
};

struct trace_summary {
    const char *url; /* NULL if the trace names no page */
    double start_us, duration_us;

    /* Of the main frame's last navigation that painted, from the start of that navigation. */
    double fcp_us, lcp_us;
    const char *lcp_element; /* may be NULL */
    struct lcp_causes lcp;
    struct timed_requests render_blocking; /* the longest first */
    /* Of the chains of requests that the page needs and that waited on each other, the one that
     * ended last. It starts with the document. */
    struct timed_requests request_chain;
    double request_chain_us;

    double cls;
    VECTOR(struct layout_shift) layout_shifts; /* the largest first */
    struct interaction worst_interaction;
    size_t interaction_count;

    /* On the main frame's main thread. If the trace does not show that, the times are NaN. */
    bool has_main_thread;
    VECTOR(struct long_task) long_tasks;         /* the longest first */
    double blocking_us;                          /* the long tasks' time past 50 ms each */
    double work_us[WORK_KIND_COUNT];             /* self time */
    VECTOR(struct forced_layout) forced_layouts; /* the costliest first */
    size_t forced_layout_count;
    double forced_layout_us;
    struct time_ranges tabcap_work; /* when WORK_TABCAP ran */

    size_t frame_count, dropped_frame_count;
    VECTOR(struct user_timing) marks;    /* by time */
    VECTOR(struct user_timing) measures; /* the longest first */
    struct cpu_profile profile;
};

/* "scripting", "gc", "rendering", "painting", "loading", "other" or "tabcap". */
const char *work_kind_name(enum work_kind kind);

/* "web font", "inserted frame" or "unsized image". */
const char *shift_cause_name(enum shift_cause cause);

/* Fails for a CPU profile. Free the summary either way. */
bool trace_summarize(struct trace_summary *summary, struct trace_file *trace, struct error *err);
void trace_summary_free(struct trace_summary *summary);
