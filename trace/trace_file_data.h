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
    SPAN_LAYOUT,
    SPAN_INSPECTOR, /* V8 stops a script to start the sampler, or to answer the protocol */
};

struct thread {
    int pid, tid;
    uint32_t system_name; /* the browser's: "DedicatedWorker thread" */
    uint32_t worker_url;
    uint32_t name; /* for people: "main", "worker sort.js" */
    bool is_renderer_main;
    bool in_page;                            /* its process holds a frame of the page */
    bool is_page_main;                       /* it runs the main frame */
    double long_tasks_us, long_tasks_cpu_us; /* of those whose processor time is known */
    VECTOR(struct span) spans;
    VECTOR(size_t) open_spans; /* begun and not yet ended */
};

/* A process has held a frame. */
struct frame_process {
    uint32_t frame, url;
    int pid;
};

struct navigation {
    double at_us;
    uint32_t frame, id, url;
    bool soft;
};

/* Node ids are those of one process. */
struct dom_node {
    int pid, id;
};

enum paint_kind {
    PAINT_FIRST,
    PAINT_FIRST_CONTENTFUL,
    PAINT_LARGEST,
};

struct paint {
    double at_us;
    enum paint_kind kind;
    uint32_t navigation_id;
    /* For PAINT_LARGEST. */
    double candidate_index;
    uint32_t element;
    struct dom_node node;
    bool lazy;
};

struct shift_event {
    double at_us, score;
    struct dom_node node; /* the largest that moved */
};

struct image_event {
    double at_us;
    struct dom_node node;
    uint32_t url;
};

struct image_events {
    struct image_event *items;
    size_t count, capacity;
};

struct document_start {
    double at_us;
    uint32_t frame;
};

enum priority {
    PRIORITY_LOW,
    PRIORITY_MEDIUM,
    PRIORITY_HIGH,
    PRIORITY_VERY_HIGH,
};

/* A request with all its redirects. Its events come from two processes, in any order. */
struct request {
    uint32_t id, frame, thread;
    uint32_t first_url, url; /* 0 if the trace began after it was sent */
    uint32_t type;           /* "Script", "Font"... */
    uint32_t initiator_url;  /* of the file that names it, or else of the script that asked */
    uint32_t blocking;       /* Blink's word for how it holds up rendering */
    enum priority priority;
    bool priority_changed, blocking_changed;
    bool from_parser, is_preload, has_high_priority_hint, is_image;
    /* 0 if unknown. The browser announces a navigation before the renderer takes it over. */
    double announced_us, first_sent_us, last_sent_us;
    double first_byte_us, last_byte_us; /* on the network */
    double finished_us;                 /* in the renderer */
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
    double commit_us; /* when the main thread had done its part; infinite if unknown */
    struct dom_node target;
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

/* Script ids are those of one thread. */
struct script_key {
    uint32_t thread, id;
};

/* Gives a number in `strings` for a key; 0 for one that was never set. */
struct string_map {
    struct intern keys;
    VECTOR(uint32_t) values;
};

void string_map_set(struct string_map *map, const void *key, size_t size, uint32_t string);
uint32_t string_map_get(const struct string_map *map, const void *key, size_t size);

struct trace_file {
    char *path;
    bool is_trace;
    bool is_ours;
    uint32_t conditions; /* the JSON of metadata.tabcap.conditions */
    bool cut_short, data_lost;
    double machine_speed;
    bool is_virtual_clock;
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
    VECTOR(struct shift_event) shifts;
    VECTOR(struct request) requests;
    struct image_events largest_images, unsized_images, painted_images;
    struct time_ranges pre_paints, frame_creations;
    VECTOR(struct document_start) document_starts;
    struct string_map node_names;  /* by struct dom_node; pid 0 for those in our metadata */
    struct string_map script_urls; /* by struct script_key */
    struct async_edges interaction_edges, measure_edges;
    VECTOR(struct mark) marks;
    VECTOR(struct frame_event) frame_events;
};

static inline const char *trace_file_string(const struct trace_file *trace, uint32_t number)
{
    return intern_key(&trace->strings, number, NULL);
}

/* The same, but NULL for the empty string. */
static inline const char *trace_file_text(const struct trace_file *trace, uint32_t number)
{
    return number ? trace_file_string(trace, number) : NULL;
}

static inline uint32_t trace_file_keep(struct trace_file *trace, const char *text)
{
    return intern_add(&trace->strings, text, strlen(text));
}

/* Finds which threads are the page's, and names them. */
void trace_file_find_threads(struct trace_file *trace);

/* Reads the array of trace events. Returns false if the input ended inside an event. */
bool trace_file_read_events(struct trace_file *trace, struct json_reader *reader);
