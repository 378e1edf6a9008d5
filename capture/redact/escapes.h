/* The ways to read one place in a text that may have been escaped, perhaps several times over: for
 * JSON or JavaScript, for a URL or a form, or for HTML. Pure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Enough for a quote in JSON in JSON in JSON. */
#define ESCAPES_MAX_READINGS 10

struct escape_reading {
    char bytes[4];
    size_t size;
    const char *end; /* of what was read */
};

static inline bool escapes_may_start(char byte)
{
    return byte == '\\' || byte == '%' || byte == '&' || byte == '+';
}

/* Stores the readings of the text at `at`, the literal one first, and returns their number: "%2522"
 * starts with "%", with "%" again, and with a quote. A NUL follows the text. */
size_t escapes_read(const char *at, struct escape_reading readings[ESCAPES_MAX_READINGS]);

/* Whether the letter or digit before `at` is the end of an escape, as in "%20" or "\n". */
bool escapes_end_at(const char *text, const char *at);
