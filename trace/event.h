/* What event_reader.c, which takes trace events apart, and event_rules.c, which knows what each
 * one means, share. */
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

    double tracing_started_us;
    struct intern thread_ids, sampling_ids, async_keys;
    struct frame_fields fields;
};

struct event_rule {
    const char *name;
    /* At most one of the two. A rule with neither only hides its name from user timing. */
    void (*keep)(struct event *event);
    void (*keep_parsed)(struct event *event, const cJSON *args);
    int kind; /* enum work_kind or enum frame_step */
    enum span_role role;
};

/* Ends with a NULL name. */
extern const struct event_rule event_rules[];

/* For a mark or a measure, whose name the page chose. */
void event_keep_user_timing(struct event *event);

/* The index of the event's thread in the trace. */
uint32_t event_thread(struct event *event);

/* The number in `table` of the event's process and id. */
uint32_t event_id_number(struct event *event, struct intern *table);
