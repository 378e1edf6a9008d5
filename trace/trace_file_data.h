/* The inside of a trace_file, for trace/ alone. The reader fills it in the file's order; texts are
 * numbers in `strings`, and times are on the trace's clock. */
#pragma once

#include "trace/sampling.h"
#include "trace/trace_file.h"
#include "trace/trace_summary.h"

/* A stretch of work on a thread. Spans nest. */
struct span {
    double start_us, duration_us;
    uint32_t frame; /* the function called, or the statement that forced a layout; or NO_FRAME */
    uint8_t kind;   /* enum work_kind */
    uint8_t role;   /* enum span_role */
};

enum span_role {
    SPAN_PLAIN,
    SPAN_TASK,
    SPAN_SCRIPT,
    SPAN_LAYOUT
};

struct thread {
    int pid, tid;
    bool is_renderer_main;
    bool in_page;      /* its process holds a frame of the page */
    bool is_page_main; /* it runs the main frame */
    VECTOR(struct span) spans;
    VECTOR(size_t) open_spans; /* begun and not yet ended */
};

/* A process has held a frame. */
struct frame_process {
    uint32_t frame;
    int pid;
};

struct navigation {
    double at_us;
    uint32_t frame, id, url;
    bool soft;
};

struct paint {
    double at_us;
    uint32_t navigation_id, element;
    double candidate_index; /* 0 for the first contentful paint */
};

struct layout_shift {
    double at_us, score;
};

/* The begin or the end of something that does not nest in a thread's spans. */
struct async_edge {
    double at_us;
    size_t order; /* in the file */
    uint32_t key; /* shared by the two edges */
    uint32_t thread;
    bool is_begin;
    uint32_t name;
    /* For the begin of an interaction. The handlers' times count from `at_us`. */
    double interaction_id, handlers_start_us, handlers_end_us;
};

struct async_edges {
    struct async_edge *items;
    size_t count, capacity;
};

struct mark {
    double at_us;
    uint32_t thread, name;
};

enum frame_step {
    STEP_SET_LAYER_TREE,
    STEP_BEGIN,
    STEP_DROP,
    STEP_DRAW,
    STEP_REQUEST_MAIN,
    STEP_MAIN_CHANGE,
    STEP_COMMIT,
};

/* A step on the way of a picture to the screen. */
struct frame_event {
    double at_us;
    double layer_tree;
    double subject; /* the picture's sequence number; for STEP_SET_LAYER_TREE, the page's frame */
    uint32_t thread;
    enum frame_step step;
};

struct trace_file {
    char *path;
    bool is_trace;
    bool cut_short, data_lost;
    struct script_maps *maps;
    struct call_frames frames;
    VECTOR(struct sampling) samplings;

    size_t event_count;
    double start_us, end_us;
    struct intern strings;
    uint32_t main_frame, main_url; /* 0, the empty string, if unknown */
    VECTOR(struct thread) threads;
    VECTOR(struct frame_process) frame_processes;
    VECTOR(struct navigation) navigations;
    VECTOR(struct paint) paints;
    VECTOR(struct layout_shift) shifts;
    struct async_edges interaction_edges, measure_edges;
    VECTOR(struct mark) marks;
    VECTOR(struct frame_event) frame_events;
};

static inline const char *trace_file_string(const struct trace_file *trace, uint32_t number)
{
    return intern_key(&trace->strings, number, NULL);
}

/* Reads the array of trace events. Returns false if the input ended inside an event. */
bool trace_file_read_events(struct trace_file *trace, struct json_reader *reader);
