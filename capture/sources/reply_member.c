#include "capture/sources/reply_member.h"

static bool enter_member(struct json_reader *reader, const char *name)
{
    json_enter_object(reader);
    for (struct json_text key; json_next_key(reader, &key); json_skip(reader)) {
        if (json_text_is(key, name))
            return json_peek(reader) != JSON_KIND_NONE;
    }
    return false;
}

struct json_text reply_member(const struct buffer *reply, const char *name)
{
    struct json_text value = {0};
    struct json_reader *reader = json_reader_from_memory(buffer_text(reply), reply->size);
    if (enter_member(reader, "result") && enter_member(reader, name)) {
        uint64_t start = json_reader_offset(reader);
        if (json_skip(reader))
            value = (struct json_text){reply->data + start, json_reader_offset(reader) - start};
    }
    json_reader_free(reader);
    return value;
}
