/* A part of a text that someone else owns, and tests for ASCII that ignore the locale. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <strings.h>

struct span {
    const char *start;
    const char *end;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

static inline size_t span_size(struct span span)
{
    return span.end - span.start;
}

/* In any letter case. */
static inline bool span_is(struct span span, const char *word)
{
    return span_size(span) == strlen(word) && strncasecmp(span.start, word, strlen(word)) == 0;
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    return span_size(span) >= strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static inline bool span_contains(struct span span, const char *part)
{
    return span.start < span.end && memmem(span.start, span_size(span), part, strlen(part));
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static inline bool is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

static inline bool is_letter(char byte)
{
    return is_lower(byte) || is_upper(byte);
}

static inline bool is_alnum(char byte)
{
    return is_letter(byte) || is_digit(byte);
}

static inline bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* Of base64 for URLs, and of most keys. */
static inline bool is_key_byte(char byte)
{
    return is_alnum(byte) || byte == '-' || byte == '_';
}

static inline struct span span_trim(struct span span)
{
    while (span.start < span.end && is_one_of(*span.start, " \t\r\n"))
        span.start++;
    while (span.start < span.end && is_one_of(span.end[-1], " \t\r\n"))
        span.end--;
    return span;
}

/* Takes what comes before the next `separator`, and moves `rest` past both. */
static inline struct span span_take_until(struct span *rest, char separator)
{
    const char *found = memchr(rest->start, separator, span_size(*rest));
    struct span taken = {rest->start, found ? found : rest->end};
    rest->start = found ? found + 1 : rest->end;
    return taken;
}

/* Takes the next run of letters that is one word: "myAPIKey_2" has "my", "API" and "Key". It is
 * empty when none is left. */
static inline struct span span_take_word(struct span *rest)
{
    const char *at = rest->start;
    while (at < rest->end && !is_letter(*at))
        at++;
    const char *start = at;
    while (at < rest->end && is_upper(*at))
        at++;
    if (at - start > 1 && at < rest->end && is_lower(*at)) {
        at--;
    } else {
        while (at < rest->end && is_lower(*at))
            at++;
    }
    rest->start = at;
    return (struct span){start, at};
}
