#include <math.h>
#include <sys/param.h>

#include "trace/event.h"
#include "trace/json_field.h"
#include "util/text.h"

uint32_t event_thread(struct event *event)
{
    const int ids[] = {event->pid, event->tid};
    uint32_t number = intern_add(&event->thread_ids, ids, sizeof ids);
    struct thread fresh = {.pid = event->pid, .tid = event->tid};
    if (number == event->trace->threads.count)
        VECTOR_PUSH(&event->trace->threads, fresh);
    return number;
}

uint32_t event_id_number(struct event *event, struct intern *table)
{
    buffer_append(&event->id, &event->pid, sizeof event->pid);
    return intern_add(table, event->id.data, event->id.size);
}

uint32_t event_string(struct event *event, const cJSON *object, const char *path)
{
    return trace_file_keep(event->trace, json_string(object, path, ""));
}

double event_number(const cJSON *object, const char *path, double fallback)
{
    const char *quoted = json_string(object, path, NULL);
    if (!quoted)
        return json_number(object, path, fallback);
    struct json_reader *digits = json_reader_from_memory(quoted, strlen(quoted));
    double value = field_number(digits, fallback);
    bool whole = json_reader_finish(digits, NULL);
    json_reader_free(digits);
    return whole ? value : fallback;
}

struct dom_node event_node(const struct event *event, const cJSON *object, const char *path)
{
    double id = event_number(object, path, 0);
    return (struct dom_node){event->pid, fabs(id) < INT32_MAX ? (int)id : 0};
}

static struct json_text read_text(struct json_reader *reader)
{
    struct json_text text = {"", 0};
    if (json_peek(reader) == JSON_KIND_STRING)
        json_read_string(reader, &text);
    else
        json_skip(reader);
    return text;
}

static void read_members(struct event *event)
{
    struct json_reader *reader = event->reader;
    buffer_truncate(&event->name, 0);
    buffer_truncate(&event->id, 0);
    buffer_truncate(&event->args, 0);
    event->phase = '\0';
    event->is_user_timing = false;
    event->pid = event->tid = 0;
    event->at_us = event->duration_us = event->cpu_us = 0;
    for (struct json_text key; json_next_key(reader, &key);) {
        if (json_text_is(key, "args"))
            json_read_raw(reader, &event->args);
        else if (json_text_is(key, "cat"))
            event->is_user_timing = json_text_is(read_text(reader), "blink.user_timing");
        else if (json_text_is(key, "name"))
            field_text(reader, &event->name);
        else if (json_text_is(key, "ph"))
            event->phase = *read_text(reader).data;
        else if (json_text_is(key, "pid"))
            event->pid = field_int(reader, 0);
        else if (json_text_is(key, "tid"))
            event->tid = field_int(reader, 0);
        else if (json_text_is(key, "ts"))
            event->at_us = field_number(reader, 0);
        else if (json_text_is(key, "dur"))
            event->duration_us = fmax(field_number(reader, 0), 0);
        else if (json_text_is(key, "tdur"))
            event->cpu_us = field_number(reader, 0);
        else if (json_text_is(key, "id") || json_text_is(key, "id2"))
            json_read_raw(reader, &event->id);
        else
            json_skip(reader);
    }
}

static void widen_bounds(const struct event *event)
{
    struct trace_file *trace = event->trace;
    bool timed =
        event->phase == 'X' || event->phase == 'I' || event->phase == 'B' || event->phase == 'E';
    /* Histogram events carry times from long before the trace. */
    if (!timed || event->at_us == 0 || text_ends_with(event->name.data, "::UMA"))
        return;
    trace->start_us = MIN(trace->start_us, event->at_us);
    trace->end_us = MAX(trace->end_us, event->at_us + event->duration_us);
}

static void keep_event(struct event *event, const struct intern *rule_names)
{
    uint32_t number = intern_find(rule_names, buffer_text(&event->name), event->name.size);
    const struct event_rule *rule = number == INTERN_NONE ? NULL : &event_rules[number];
    event->rule = rule;
    /* The browser's own entries in that category are all of phase R; a page may use any name. */
    if (event->is_user_timing && (!rule || event->phase != 'R')) {
        event_keep_user_timing(event);
    } else if (rule && rule->keep) {
        rule->keep(event);
    } else if (rule && rule->keep_parsed) {
        cJSON *args = event->args.size ? json_parse(event->args.data, event->args.size) : NULL;
        rule->keep_parsed(event, args);
        cJSON_Delete(args);
    }
}

static void free_event(struct event *event)
{
    buffer_free(&event->name);
    buffer_free(&event->id);
    buffer_free(&event->args);
    intern_free(&event->thread_ids);
    intern_free(&event->sampling_ids);
    intern_free(&event->async_keys);
    intern_free(&event->request_ids);
    frame_fields_free(&event->fields);
}

bool trace_file_read_events(struct trace_file *trace, struct json_reader *reader)
{
    if (trace->is_trace)
        json_reader_fail(reader, "it has a second list of trace events");
    struct intern rule_names = {0};
    for (const struct event_rule *rule = event_rules; rule->name; rule++)
        intern_add(&rule_names, rule->name, strlen(rule->name));
    struct event event = {.trace = trace, .reader = reader};
    trace->is_trace = true;
    trace->start_us = INFINITY;

    bool whole = true;
    json_enter_array(reader);
    while (json_next_item(reader)) {
        if (!field_object(reader))
            continue;
        read_members(&event);
        whole = json_reader_check(reader, NULL);
        if (!whole || !event.phase)
            continue;
        trace->event_count++;
        widen_bounds(&event);
        keep_event(&event, &rule_names);
    }
    if (event.tracing_started_us > 0)
        trace->start_us = event.tracing_started_us;
    trace->start_us = isinf(trace->start_us) ? 0 : trace->start_us;
    trace->end_us = MAX(trace->start_us, trace->end_us);
    intern_free(&rule_names);
    free_event(&event);
    return whole;
}
