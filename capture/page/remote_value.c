#include "capture/page/remote_value.h"

#include <string.h>

#include "util/mem.h"
#include "util/text.h"

void remote_value_append(struct buffer *out, const cJSON *value)
{
    const cJSON *plain = json_get(value, "value");
    const char *description = json_string(value, "description", NULL);
    if (cJSON_IsString(plain))
        buffer_puts(out, plain->valuestring);
    else if (description)
        buffer_puts(out, description);
    else if (plain)
        json_write_tree(out, plain);
    else
        buffer_puts(out, json_string(value, "unserializableValue", "undefined"));
}

void remote_exception_append(struct buffer *out, const cJSON *details)
{
    const cJSON *exception = json_get(details, "exception");
    if (exception)
        remote_value_append(out, exception);
    else
        buffer_puts(out, json_string(details, "text", "unknown error"));
}

void remote_exception_append_message(struct buffer *out, const cJSON *details)
{
    struct buffer whole = {0};
    remote_exception_append(&whole, details);
    const char *text = buffer_text(&whole);
    if (text_starts_with(text, "Error: "))
        text += strlen("Error: ");
    const char *stack = strstr(text, "\n    at ");
    buffer_append(out, text, stack ? (size_t)(stack - text) : strlen(text));
    buffer_free(&whole);
}

bool remote_check_result(const cJSON *result, struct error *err)
{
    const cJSON *details = json_get(result, "exceptionDetails");
    if (!details)
        return true;
    struct buffer message = {0};
    remote_exception_append_message(&message, details);
    error_set(err, ERROR_SCRIPT, "%s", buffer_text(&message));
    buffer_free(&message);
    return false;
}

void remote_frame_append(struct buffer *out, const cJSON *frame)
{
    const char *name = json_string(frame, "functionName", "");
    buffer_printf(out, "\n    at %s%s%s:%.0f:%.0f%s", name, *name ? " (" : "",
                  json_string(frame, "url", ""), json_number(frame, "lineNumber", 0) + 1,
                  json_number(frame, "columnNumber", 0) + 1, *name ? ")" : "");
}

cJSON *remote_parse_payload(const cJSON *params)
{
    return json_parse_copy(json_string(params, "payload", ""));
}
