#include "trace/har_content.h"

#include <math.h>

#include "trace/json_field.h"
#include "util/base64.h"
#include "util/text.h"

static void read_text(struct json_reader *reader, struct har_payload *payload)
{
    struct json_text text;
    buffer_truncate(&payload->bytes, 0);
    if (json_peek(reader) != JSON_KIND_STRING)
        json_skip(reader);
    else if (json_read_string(reader, &text))
        payload->is_there = json_reader_append(reader, &payload->bytes, text);
}

static void decode(struct har_payload *payload)
{
    struct buffer bytes = {0};
    base64_decode(&bytes, buffer_text(&payload->bytes), payload->bytes.size);
    buffer_free(&payload->bytes);
    payload->bytes = bytes;
}

void har_read_payload(struct json_reader *reader, struct har_payload *payload, double *size_bytes,
                      struct buffer *mime_type)
{
    if (!field_object(reader))
        return;
    struct buffer encoding = {0};
    for (struct json_text key; json_next_key(reader, &key);) {
        if (size_bytes && json_text_is(key, "size"))
            *size_bytes = fmax(field_number(reader, 0), 0);
        else if (mime_type && json_text_is(key, "mimeType"))
            field_text(reader, mime_type);
        else if (json_text_is(key, "encoding") || json_text_is(key, "_encoding"))
            field_text(reader, &encoding);
        else if (payload && json_text_is(key, "_file"))
            field_text(reader, &payload->file);
        else if (payload && json_text_is(key, "text"))
            read_text(reader, payload);
        else
            json_skip(reader);
    }
    if (payload && text_equals(encoding.data, "base64"))
        decode(payload);
    else if (payload)
        payload->is_text = payload->is_there;
    buffer_free(&encoding);
}

void har_read_headers(struct json_reader *reader, struct har_message *message)
{
    for (bool is_list = field_array(reader); is_list && json_next_item(reader);) {
        struct buffer name = {0}, value = {0};
        struct json_text key;
        for (bool is_pair = field_object(reader); is_pair && json_next_key(reader, &key);) {
            if (json_text_is(key, "name") || json_text_is(key, "value"))
                field_text(reader, json_text_is(key, "name") ? &name : &value);
            else
                json_skip(reader);
        }
        VECTOR_PUSH(&message->headers,
                    (struct har_header){xstrdup(buffer_text(&name)), xstrdup(buffer_text(&value))});
        buffer_free(&name);
        buffer_free(&value);
    }
}

void har_content_free(struct har_content *content)
{
    if (!content)
        return;
    struct buffer *all[] = {&content->post.bytes, &content->post.file,   &content->body.bytes,
                            &content->body.file,  &content->status_text, &content->mime_type,
                            &content->messages};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(all[i]);
    har_message_free(&content->response);
    free(content);
}
