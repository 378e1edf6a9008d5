#include "capture/redact/escapes.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

/* Returns -1 unless `count` hexadecimal digits are there. */
static long read_hex(const char *at, int count)
{
    long value = 0;
    for (int i = 0; i < count; i++) {
        int digit = tolower((unsigned char)at[i]);
        if (!isxdigit(digit))
            return -1;
        value = value * 16 + (isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return value;
}

static bool as_byte(struct escape_reading *out, long byte, const char *end)
{
    *out = (struct escape_reading){{(char)byte}, 1, end};
    return byte >= 0;
}

static bool as_character(struct escape_reading *out, long code_point, const char *end)
{
    if (code_point < 0x80 || code_point > 0x10FFFF)
        return code_point < 0x80 && as_byte(out, code_point, end);
    *out = (struct escape_reading){.size = code_point < 0x800     ? 2
                                           : code_point < 0x10000 ? 3
                                                                  : 4,
                                   end};
    for (size_t i = out->size - 1; i > 0; i--, code_point >>= 6)
        out->bytes[i] = (char)(0x80 | (code_point & 0x3F));
    out->bytes[0] = (char)(0xFF00 >> out->size | code_point);
    return true;
}

/* Each of these reads what follows the first character of an escape. */

static bool read_percent(const char *at, struct escape_reading *out)
{
    long byte = read_hex(at, 2);
    return byte >= 0 && as_byte(out, byte, at + 2);
}

static bool read_entity(const char *at, struct escape_reading *out)
{
    static const struct {
        const char *name;
        long code_point;
    } named[] = {{"amp;", '&'},  {"lt;", '<'},    {"gt;", '>'},
                 {"quot;", '"'}, {"apos;", '\''}, {"nbsp;", 0xA0}};
    if (*at == '#') {
        bool hex = tolower((unsigned char)at[1]) == 'x';
        char *end;
        if (!isxdigit((unsigned char)at[1 + hex]))
            return false;
        long code_point = strtol(at + 1 + hex, &end, hex ? 16 : 10);
        return *end == ';' && code_point > 0 && as_character(out, code_point, end + 1);
    }
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (*at == *named[i].name && text_starts_with(at, named[i].name))
            return as_character(out, named[i].code_point, at + strlen(named[i].name));
    }
    return false;
}

static bool read_utf16(const char *at, struct escape_reading *out)
{
    long high = read_hex(at, 4);
    if (high < 0xD800 || high > 0xDBFF)
        return high >= 0 && as_character(out, high, at + 4);
    const char *next = at + 4;
    next += text_starts_with(next, "%5C") ? strlen("%5C") : strspn(next, "\\");
    long low = *next == 'u' ? read_hex(next + 1, 4) : -1;
    return low >= 0xDC00 && low <= 0xDFFF &&
           as_character(out, 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), next + 5);
}

static bool read_backslash(const char *at, struct escape_reading *out)
{
    static const char letters[] = "nrtbf";
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (letter)
        return as_byte(out, "\n\r\t\b\f"[letter - letters], at + 1);
    if (*at == 'u')
        return read_utf16(at + 1, out);
    if (*at == 'x')
        return read_hex(at + 1, 2) >= 0 && as_character(out, read_hex(at + 1, 2), at + 3);
    /* JSON in a URL or in an attribute: what the backslash escapes is escaped again. */
    if ((*at == '%' && read_percent(at + 1, out)) || (*at == '&' && read_entity(at + 1, out)))
        return true;
    return ispunct((unsigned char)*at) && as_byte(out, *at, at + 1);
}

static bool read_further(const struct escape_reading *last, struct escape_reading *next)
{
    switch (last->bytes[0]) {
    case '\\':
        return read_backslash(last->end, next);
    case '%':
        return read_percent(last->end, next);
    case '&':
        return read_entity(last->end, next);
    case '+':
        return as_byte(next, ' ', last->end);
    default:
        return false;
    }
}

size_t escapes_read(const char *at, struct escape_reading readings[ESCAPES_MAX_READINGS])
{
    size_t count = 1;
    readings[0] = (struct escape_reading){{*at}, 1, at + 1};
    while (count < ESCAPES_MAX_READINGS && read_further(&readings[count - 1], &readings[count]))
        count++;
    return count;
}

bool escapes_end_at(const char *text, const char *at)
{
    for (const char *start = at - 2; start >= text && at - start <= (long)strlen("\\u0000");
         start--) {
        struct escape_reading readings[ESCAPES_MAX_READINGS];
        size_t count = escapes_read(start, readings);
        if (readings[count - 1].end == at)
            return true;
    }
    return false;
}

static bool read_one(const char *at, const char *end, struct escape_reading *reading)
{
    return read_further(&(struct escape_reading){{*at}, 1, at + 1}, reading) && reading->end <= end;
}

bool escapes_undo(struct span text, struct unescaped *out)
{
    const char *copied = text.start;
    for (const char *at = text.start; (at += strcspn(at, "\\%&")) < text.end;) {
        struct escape_reading reading;
        if (!read_one(at, text.end, &reading)) {
            at++;
            continue;
        }
        buffer_append(&out->text, copied, at - copied);
        buffer_append(&out->text, reading.bytes, reading.size);
        at = copied = reading.end;
        VECTOR_PUSH(&out->ends, (struct escape_end){out->text.size, at - text.start});
    }
    if (out->ends.count > 0)
        buffer_append(&out->text, copied, text.end - copied);
    return out->ends.count > 0;
}

size_t escapes_origin(const struct unescaped *unescaped, size_t offset)
{
    const struct escape_end *ends = unescaped->ends.items;
    size_t passed = 0;
    for (size_t high = unescaped->ends.count; passed < high;) {
        size_t middle = passed + (high - passed) / 2;
        if (ends[middle].unescaped <= offset)
            passed = middle + 1;
        else
            high = middle;
    }
    return passed ? ends[passed - 1].original + offset - ends[passed - 1].unescaped : offset;
}

void escapes_free(struct unescaped *unescaped)
{
    buffer_free(&unescaped->text);
    free(unescaped->ends.items);
}

void escapes_undo_backslashes(struct span text, struct buffer *out)
{
    for (const char *at = text.start; at < text.end;) {
        struct escape_reading reading;
        if (*at != '\\' || !read_one(at, text.end, &reading))
            reading = (struct escape_reading){{*at}, 1, at + 1};
        buffer_append(out, reading.bytes, reading.size);
        at = reading.end;
    }
}
