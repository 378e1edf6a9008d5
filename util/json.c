#include "util/json.h"

#include <stdlib.h>
#include <string.h>

#include "util/json_write.h"
#include "util/mem.h"

/* Returns the code unit of the \uXXXX escape at `text`, or -1. */
static long escaped_unit(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u')
        return -1;
    char digits[5] = {0};
    strncpy(digits, text + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool is_surrogate(long unit, long first)
{
    return unit >= first && unit < first + 0x400;
}

/* Fails at a \u without four digits, which cJSON would read as the end of the string. */
static bool repair_escapes(char *text, const char *end)
{
    while (text < end && (text = memchr(text, '\\', end - text))) {
        long unit = escaped_unit(text);
        if (unit < 0 && text[1] == 'u')
            return false;
        if (is_surrogate(unit, 0xD800) && is_surrogate(escaped_unit(text + 6), 0xDC00))
            text += 6;
        else if (unit == 0 || is_surrogate(unit, 0xD800) || is_surrogate(unit, 0xDC00))
            memcpy(text + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
        text += 2;
    }
    return true;
}

cJSON *json_parse(char *text, size_t size)
{
    if (!repair_escapes(text, text + size))
        return NULL;
    return cJSON_ParseWithLengthOpts(text, size + 1, NULL, true);
}

cJSON *json_parse_copy(const char *text)
{
    char *copy = xstrdup(text);
    cJSON *value = json_parse(copy, strlen(copy));
    free(copy);
    return value;
}

bool json_check_syntax(char *text, size_t size, struct error *err)
{
    const char *end = text;
    repair_escapes(text, text + size);
    cJSON *value = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    bool parsed = value;
    cJSON_Delete(value);
    size_t line = 1;
    for (const char *at = text; at < end; at++)
        line += *at == '\n';
    return parsed || error_set(err, ERROR_INPUT, "the JSON has a syntax error near line %zu", line);
}

const cJSON *json_get(const cJSON *object, const char *path)
{
    size_t length = strcspn(path, ".");
    const cJSON *member = object && cJSON_IsObject(object) ? object->child : NULL;
    while (member && (strncmp(member->string, path, length) != 0 || member->string[length]))
        member = member->next;
    return path[length] ? json_get(member, path + length + 1) : member;
}

const char *json_string(const cJSON *object, const char *path, const char *fallback)
{
    const cJSON *value = json_get(object, path);
    return value && cJSON_IsString(value) ? value->valuestring : fallback;
}

double json_number(const cJSON *object, const char *path, double fallback)
{
    const cJSON *value = json_get(object, path);
    return value && cJSON_IsNumber(value) ? value->valuedouble : fallback;
}

bool json_bool(const cJSON *object, const char *path)
{
    return cJSON_IsTrue(json_get(object, path));
}

static void write_members(struct buffer *out, const cJSON *parent)
{
    bool keyed = cJSON_IsObject(parent);
    buffer_putc(out, keyed ? '{' : '[');
    for (const cJSON *member = parent->child; member; member = member->next) {
        json_write_separator(out);
        if (keyed)
            json_write(out, "%s:", member->string);
        json_write_tree(out, member);
    }
    buffer_putc(out, keyed ? '}' : ']');
}

void json_write_tree(struct buffer *out, const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        json_write(out, "null");
    else if (cJSON_IsString(value))
        json_write(out, "%s", value->valuestring);
    else if (cJSON_IsRaw(value))
        buffer_puts(out, value->valuestring);
    else if (cJSON_IsNumber(value))
        json_write(out, "%f", value->valuedouble);
    else if (cJSON_IsBool(value))
        json_write(out, "%i", cJSON_IsTrue(value));
    else
        write_members(out, value);
}
