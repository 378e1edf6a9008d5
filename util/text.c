#include "util/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "util/mem.h"

bool text_equals(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *tail(const char *text, size_t length)
{
    size_t size = text ? strlen(text) : 0;
    return text && size >= length ? text + size - length : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    return text_equals(tail(text, strlen(suffix)), suffix);
}

bool text_has_extension(const char *path, const char *extension)
{
    const char *end = tail(path, strlen(extension));
    return end && strcasecmp(end, extension) == 0;
}

size_t text_decode(const char *text, size_t size, uint32_t *code_point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > size)
        return 0;
    uint32_t value = bytes[0] & (0x7F >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3F);
    }
    if (value < least[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = value;
    return length;
}

size_t text_cut(const char *text, size_t size, size_t limit)
{
    if (size <= limit)
        return size;
    while (limit > 0 && (text[limit] & 0xC0) == 0x80)
        limit--;
    return limit;
}

static bool is_control(uint32_t c)
{
    return (c < 0x20 && c != '\n' && c != '\t') || (c >= 0x7F && c < 0xA0);
}

static bool escape_for_terminal(struct buffer *out, uint32_t c)
{
    if (!is_control(c))
        return false;
    buffer_printf(out, "\\x%02x", c);
    return true;
}

static bool escape_for_markup(struct buffer *out, uint32_t c)
{
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'')
        buffer_printf(out, "&#%u;", c);
    else if (is_control(c) || c == 0xFFFE || c == 0xFFFF)
        buffer_puts(out, REPLACEMENT_CHARACTER); /* XML has no way to write these */
    else
        return false;
    return true;
}

static void append_escaped(struct buffer *out, const char *text, size_t size,
                           bool (*escape)(struct buffer *, uint32_t))
{
    for (size_t at = 0; at < size;) {
        uint32_t code_point;
        size_t length = text_decode(text + at, size - at, &code_point);
        if (length == 0)
            buffer_puts(out, REPLACEMENT_CHARACTER);
        else if (!escape(out, code_point))
            buffer_append(out, text + at, length);
        at += length ? length : 1;
    }
}

void text_append_terminal(struct buffer *out, const char *text, size_t size)
{
    append_escaped(out, text, size, escape_for_terminal);
}

void text_append_markup(struct buffer *out, const char *text, size_t size)
{
    append_escaped(out, text, size, escape_for_markup);
}

struct short_text text_bytes(double size_bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; fabs(size_bytes) >= 999.95 && unit + 1 < COUNT_OF(units); unit++)
        size_bytes /= 1000;
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit ? 1 : 0, size_bytes, units[unit]);
    return result;
}
