#include "trace/sampling.h"

#include "trace/json_field.h"

#define NO_ID (-1)

/* Returns the node's id. Its children are ids, or in the nested form nodes. */
static int read_node(struct sampling *sampling, struct call_frames *frames,
                     struct json_reader *reader)
{
    struct sampled_node node = {.id = NO_ID};
    struct frame_fields fields = {.line = -1, .column = -1};
    VECTOR(int) children = {0};
    int parent_id = NO_ID;
    int origin = 1;
    json_enter_object(reader);
    for (struct json_text key; json_next_key(reader, &key);) {
        if (json_text_is(key, "id")) {
            node.id = field_int(reader, NO_ID);
        } else if (json_text_is(key, "parent")) {
            parent_id = field_int(reader, NO_ID);
        } else if (json_text_is(key, "hitCount")) {
            node.hit_count = field_int(reader, 0);
        } else if (json_text_is(key, "callFrame")) {
            frame_fields_read(&fields, reader);
            origin = 0;
        } else if (!json_text_is(key, "children")) {
            frame_fields_read_member(&fields, reader, key);
        } else if (field_array(reader)) {
            while (json_next_item(reader)) {
                bool nested = json_peek(reader) == JSON_KIND_OBJECT;
                int id = nested ? read_node(sampling, frames, reader) : field_int(reader, NO_ID);
                FIELD_PUSH(reader, &children, id);
            }
        }
    }
    node.frame = call_frames_add(frames, &fields, origin);
    FIELD_PUSH(reader, &sampling->nodes, node);
    if (parent_id != NO_ID)
        FIELD_PUSH(reader, &sampling->edges, (struct sampled_edge){parent_id, node.id});
    for (size_t i = 0; i < children.count; i++)
        FIELD_PUSH(reader, &sampling->edges, (struct sampled_edge){node.id, children.items[i]});
    free(children.items);
    frame_fields_free(&fields);
    return node.id;
}

static void read_part(struct sampling *sampling, struct call_frames *frames,
                      struct json_reader *reader)
{
    if (!field_object(reader))
        return;
    for (struct json_text key; json_next_key(reader, &key);)
        sampling_read_member(sampling, frames, reader, key);
}

static int source_priority(struct json_reader *reader)
{
    struct buffer source = {0};
    field_text(reader, &source);
    const char *name = buffer_text(&source);
    int priority = strcmp(name, "Internal") == 0 ? 2 : strcmp(name, "Inspector") == 0;
    buffer_free(&source);
    return priority;
}

void sampling_read_member(struct sampling *sampling, struct call_frames *frames,
                          struct json_reader *reader, struct json_text key)
{
    if (json_text_is(key, "nodes")) {
        for (bool entered = field_array(reader); entered && json_next_item(reader);)
            read_node(sampling, frames, reader);
    } else if (json_text_is(key, "head")) {
        sampling->nested = true;
        read_node(sampling, frames, reader);
    } else if (json_text_is(key, "samples")) {
        for (bool entered = field_array(reader); entered && json_next_item(reader);)
            FIELD_PUSH(reader, &sampling->sample_ids, field_int(reader, NO_ID));
    } else if (json_text_is(key, "timeDeltas") || json_text_is(key, "timestamps")) {
        for (bool entered = field_array(reader); entered && json_next_item(reader);)
            FIELD_PUSH(reader, &sampling->times_us, field_number(reader, 0));
    } else if (json_text_is(key, "startTime")) {
        sampling->start_us = field_number(reader, 0);
    } else if (json_text_is(key, "endTime")) {
        sampling->end_us = field_number(reader, 0);
    } else if (json_text_is(key, "source")) {
        sampling->priority = source_priority(reader);
    } else if (json_text_is(key, "cpuProfile") || json_text_is(key, "profile")) {
        /* A chunk of a trace, or the saved reply to Profiler.stop. */
        read_part(sampling, frames, reader);
    } else {
        json_skip(reader);
    }
}

void sampling_free(struct sampling *sampling)
{
    free(sampling->nodes.items);
    free(sampling->edges.items);
    free(sampling->sample_ids.items);
    free(sampling->times_us.items);
}
