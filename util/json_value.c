#include "util/json_value.h"

#include <stdlib.h>

#include "util/json_write.h"

/* A template that gives no JSON is a mistake in the program. */
static cJSON *parse_take(struct buffer *text)
{
    cJSON *value = json_parse(text->data, text->size);
    if (!value)
        abort();
    buffer_free(text);
    return value;
}

cJSON *json_make(const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    json_write_list(&text, format, arguments);
    va_end(arguments);
    return parse_take(&text);
}

void json_set(cJSON **object, const char *format, ...)
{
    struct buffer text = {0};
    buffer_putc(&text, '{');
    va_list arguments;
    va_start(arguments, format);
    json_write_list(&text, format, arguments);
    va_end(arguments);
    buffer_putc(&text, '}');
    json_merge_take(object, parse_take(&text));
}

cJSON *json_set_take(cJSON **object, const char *name, cJSON *value)
{
    if (!*object)
        *object = cJSON_CreateObject();
    if (!value)
        value = cJSON_CreateNull();
    cJSON_DeleteItemFromObjectCaseSensitive(*object, name);
    cJSON_AddItemToObject(*object, name, value);
    return value;
}

void json_set_verbatim(cJSON **object, const char *name, const char *json)
{
    json_set_take(object, name, json ? cJSON_CreateRaw(json) : NULL);
}

void json_merge_take(cJSON **object, cJSON *other)
{
    while (other && other->child) {
        cJSON *member = cJSON_DetachItemViaPointer(other, other->child);
        json_set_take(object, member->string, member);
    }
    cJSON_Delete(other);
}
