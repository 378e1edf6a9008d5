#include "util/json_write.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

/* JSON allows DEL and the controls after it as they are, but a terminal would obey them. */
static bool is_plain(uint32_t code)
{
    return code >= 0xA0 || (code >= 0x20 && code < 0x7F && code != '"' && code != '\\');
}

static void write_escape(struct buffer *out, uint32_t code)
{
    if (code == '"' || code == '\\')
        buffer_append(out, (char[]){'\\', (char)code}, 2);
    else if (code == '\n')
        buffer_puts(out, "\\n");
    else if (code == '\t')
        buffer_puts(out, "\\t");
    else
        buffer_printf(out, "\\u%04x", code);
}

void json_write_string(struct buffer *out, const char *text, size_t size)
{
    buffer_putc(out, '"');
    size_t written = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code = (unsigned char)text[at];
        size_t length = code < 0x80 ? 1 : text_decode(text + at, size - at, &code);
        if (length && is_plain(code)) {
            at += length;
            continue;
        }
        buffer_append(out, text + written, at - written);
        if (length)
            write_escape(out, code);
        else
            buffer_puts(out, REPLACEMENT_CHARACTER);
        written = at += length ? length : 1;
    }
    if (written < size)
        buffer_append(out, text + written, size - written);
    buffer_putc(out, '"');
}

static void write_integer(struct buffer *out, int64_t value)
{
    char digits[24];
    char *start = digits + sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0)
        *--start = '-';
    buffer_append(out, start, digits + sizeof digits - start);
}

void json_write_number(struct buffer *out, double value)
{
    if (!isfinite(value)) {
        buffer_puts(out, "null");
        return;
    }
    if (fabs(value) < 0x1p63 && value == trunc(value)) {
        write_integer(out, (int64_t)value);
        return;
    }
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    /* A program that uses the library may have set a locale with a decimal comma. */
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    buffer_puts(out, text);
}

void json_write_separator(struct buffer *out)
{
    if (out->size > 0 && !strchr("[{,:", out->data[out->size - 1]))
        buffer_putc(out, ',');
}

static double round_to(double value, int decimals)
{
    double scale = pow(10, decimals);
    /* Past 2^53 there is no fraction left to round away, and scaling would only add error. */
    return fabs(value * scale) < 0x1p53 ? round(value * scale) / scale : value;
}

/* Writes the value for the conversion after a '%', and returns the rest of the template. */
static const char *write_value(struct buffer *out, const char *format, va_list *arguments)
{
    if (*format == 's' || *format == 'p') {
        const char *text = va_arg(*arguments, const char *);
        if (text && *format == 's')
            json_write_string(out, text, strlen(text));
        else
            buffer_puts(out, text ? text : "null");
    } else if (text_starts_with(format, ".*s")) {
        int size = va_arg(*arguments, int);
        json_write_string(out, va_arg(*arguments, const char *), size);
    } else if (*format == '.') {
        json_write_number(out, round_to(va_arg(*arguments, double), format[1] - '0'));
    } else if (*format == 'f') {
        json_write_number(out, va_arg(*arguments, double));
    } else if (*format == 'i') {
        buffer_puts(out, va_arg(*arguments, int) ? "true" : "false");
    } else {
        /* NOLINTBEGIN(bugprone-branch-clone): the types differ */
        int64_t value = *format == 'd'   ? va_arg(*arguments, int)
                        : *format == 'u' ? (int64_t)va_arg(*arguments, unsigned)
                        : *format == 'z' ? (int64_t)va_arg(*arguments, size_t)
                                         : va_arg(*arguments, long long);
        /* NOLINTEND(bugprone-branch-clone) */
        write_integer(out, value);
    }
    return format + strcspn(format, "spfidu") + 1;
}

static const char *write_word(struct buffer *out, const char *word)
{
    const char *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (*end == ':')
        json_write_string(out, word, end - word);
    else
        buffer_append(out, word, end - word);
    return end;
}

void json_write_list(struct buffer *out, const char *format, va_list arguments)
{
    va_list rest;
    va_copy(rest, arguments);
    while (*format) {
        if (*format == '%') {
            format = write_value(out, format + 1, &rest);
        } else if (*format == '\'') {
            size_t length = strcspn(format + 1, "'");
            json_write_string(out, format + 1, length);
            format += length + 2;
        } else if (isalpha((unsigned char)*format) || *format == '_') {
            format = write_word(out, format);
        } else if (*format++ != ' ') {
            buffer_putc(out, format[-1]);
        }
    }
    va_end(rest);
}

void json_write(struct buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_write_list(out, format, arguments);
    va_end(arguments);
}
