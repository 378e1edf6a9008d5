#include "trace/call_frames.h"

#include "trace/json_field.h"

static void frame_fields_clear(struct frame_fields *fields)
{
    buffer_truncate(&fields->function_name, 0);
    buffer_truncate(&fields->url, 0);
    buffer_truncate(&fields->script_id, 0);
    fields->line = fields->column = -1;
}

void frame_fields_free(struct frame_fields *fields)
{
    buffer_free(&fields->function_name);
    buffer_free(&fields->url);
    buffer_free(&fields->script_id);
}

void frame_fields_read_member(struct frame_fields *fields, struct json_reader *reader,
                              struct json_text key)
{
    if (json_text_is(key, "functionName"))
        field_text(reader, &fields->function_name);
    else if (json_text_is(key, "url"))
        field_text(reader, &fields->url);
    else if (json_text_is(key, "scriptId"))
        field_text(reader, &fields->script_id);
    else if (json_text_is(key, "lineNumber"))
        fields->line = field_int(reader, -1);
    else if (json_text_is(key, "columnNumber"))
        fields->column = field_int(reader, -1);
    else
        json_skip(reader);
}

void frame_fields_read(struct frame_fields *fields, struct json_reader *reader)
{
    frame_fields_clear(fields);
    if (!field_object(reader))
        return;
    for (struct json_text key; json_next_key(reader, &key);)
        frame_fields_read_member(fields, reader, key);
}

/* A key is the line and the column, then three strings with their NULs. */
uint32_t call_frames_add(struct call_frames *frames, const struct frame_fields *fields, int origin)
{
    const int place[] = {fields->line - origin, fields->column - origin};
    const char *texts[] = {buffer_text(&fields->function_name), buffer_text(&fields->url),
                           buffer_text(&fields->script_id)};
    buffer_truncate(&frames->key, 0);
    buffer_append(&frames->key, place, sizeof place);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_append(&frames->key, texts[i], strlen(texts[i]) + 1);
    return intern_add(&frames->keys, frames->key.data, frames->key.size);
}

struct call_frame call_frames_get(const struct call_frames *frames, uint32_t number)
{
    const char *key = intern_key(&frames->keys, number, NULL);
    int place[2];
    memcpy(place, key, sizeof place);
    const char *name = key + sizeof place;
    const char *url = name + strlen(name) + 1;
    const char *id = url + strlen(url) + 1;
    return (struct call_frame){name, url, *id ? id : NULL, place[0], place[1]};
}

void call_frames_free(struct call_frames *frames)
{
    intern_free(&frames->keys);
    buffer_free(&frames->key);
}
