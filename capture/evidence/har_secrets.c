#include "capture/evidence/har_secrets.h"

#include "util/base64.h"
#include "util/json_reader.h"
#include "util/text.h"

/* A body or a WebSocket message, if the object that is being read is one. */
struct payload {
    struct buffer text;
    bool is_base64;
    bool has_no_fields;
};

/* In code, `"password": "Enter your password"` is no secret. */
static bool has_no_fields(const char *mime_type)
{
    static const char *const types[] = {"script", "/css", "image/", "audio/",
                                        "video/", "font", "wasm"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strstr(mime_type, types[i]))
            return true;
    }
    return false;
}

static void search_payload(struct payload *payload, struct secrets *secrets)
{
    struct buffer bytes = {0};
    const struct buffer *text = payload->is_base64 ? &bytes : &payload->text;
    if (!payload->has_no_fields && payload->text.size) {
        if (payload->is_base64)
            base64_decode(&bytes, payload->text.data, payload->text.size);
        secrets_find_in_text(secrets, text->data, text->size);
    }
    buffer_free(&bytes);
    buffer_free(&payload->text);
}

static void search_string(struct json_reader *reader, struct json_text key, struct payload *payload,
                          struct secrets *secrets)
{
    struct json_text text;
    json_read_string(reader, &text);
    if (json_text_is(key, "text") || json_text_is(key, "data"))
        buffer_append(&payload->text, text.data, payload->has_no_fields ? 0 : text.size);
    else if (json_text_is(key, "mimeType"))
        payload->has_no_fields = has_no_fields(text.data);
    else if (json_text_is(key, "encoding") || json_text_is(key, "_encoding"))
        payload->is_base64 = true;
    else
        secrets_find_in_text(secrets, text.data, text.size);
}

static void search_value(struct json_reader *reader, struct secrets *secrets)
{
    if (json_peek(reader) == JSON_KIND_ARRAY) {
        json_enter_array(reader);
        while (json_next_item(reader))
            search_value(reader, secrets);
    } else if (json_peek(reader) == JSON_KIND_OBJECT) {
        struct payload payload = {0};
        json_enter_object(reader);
        for (struct json_text key; json_next_key(reader, &key);) {
            if (json_peek(reader) == JSON_KIND_STRING)
                search_string(reader, key, &payload, secrets);
            else
                search_value(reader, secrets);
        }
        search_payload(&payload, secrets);
    } else {
        json_skip(reader);
    }
}

bool har_find_secrets(const char *path, struct secrets *secrets, struct error *err)
{
    struct json_reader *reader = json_reader_open(path, err);
    if (!reader)
        return false;
    search_value(reader, secrets);
    bool ok = json_reader_finish(reader, err);
    json_reader_free(reader);
    return ok;
}
