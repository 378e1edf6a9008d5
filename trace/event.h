/* What event_reader.c, which takes trace events apart, shares with event_rules.c, which knows what
 * each one means, and with the files that keep one family of them. */
#pragma once

#include "trace/trace_file_data.h"

struct event_rule;

/* The event being read. Its buffers are reused for the next one. */
struct event {
    struct trace_file *trace;
    struct json_reader *reader;
    const struct event_rule *rule;

    struct buffer name, id;
    struct buffer args; /* unparsed: they come before the name, and few events need them */
    char phase;
    bool is_user_timing;
    int pid, tid;
    double at_us, duration_us;
    double cpu_us; /* its thread's processor time in it; 0 if that is not known */

    double tracing_started_us;
    struct intern thread_ids, sampling_ids, async_keys, request_ids;
    struct frame_fields fields;
};

struct event_rule {
    const char *name;
    /* At most one of the two. A rule with neither only hides its name from user timing. */
    void (*keep)(struct event *event);
    void (*keep_parsed)(struct event *event, const cJSON *args);
    int kind; /* enum work_kind, frame_step or paint_kind */
    enum span_role role;
};

/* Ends with a NULL name. */
extern const struct event_rule event_rules[];

/* For a mark or a measure, whose name the page chose. */
void event_keep_user_timing(struct event *event);

/* request_events.c */
void event_keep_request_announced(struct event *event, const cJSON *args);
void event_keep_request_sent(struct event *event, const cJSON *args);
void event_keep_request_priority(struct event *event, const cJSON *args);
void event_keep_request_blocking(struct event *event, const cJSON *args);
void event_keep_response(struct event *event, const cJSON *args);
void event_keep_request_finished(struct event *event, const cJSON *args);

/* paint_events.c */
void event_keep_paint(struct event *event, const cJSON *args);
void event_keep_largest_image(struct event *event, const cJSON *args);
void event_keep_unsized_image(struct event *event, const cJSON *args);
void event_keep_painted_image(struct event *event, const cJSON *args);
void event_keep_shift(struct event *event, const cJSON *args);
void event_keep_hit_test(struct event *event, const cJSON *args);
void event_keep_pre_paint(struct event *event);
void event_keep_frame_creation(struct event *event);
void event_keep_document_start(struct event *event, const cJSON *args);

void event_add_span(struct event *event, enum work_kind kind, enum span_role role);

/* Keeps the string at `path`, and returns its number; 0 if there is none. */
uint32_t event_string(struct event *event, const cJSON *object, const char *path);

/* The number at `path`. As with the event's own members, it may be in quotes. */
double event_number(const cJSON *object, const char *path, double fallback);

/* The node of the event's process whose id is at `path`; its id is 0 if there is none. */
struct dom_node event_node(const struct event *event, const cJSON *object, const char *path);

/* The index of the event's thread in the trace. */
uint32_t event_thread(struct event *event);

/* The number in `table` of the event's process and id. */
uint32_t event_id_number(struct event *event, struct intern *table);
