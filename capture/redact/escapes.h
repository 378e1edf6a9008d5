/* The ways to read one place in a text that may have been escaped, perhaps several times over: for
 * JSON or JavaScript, for a URL or a form, or for HTML. Pure. */
#pragma once

#include "capture/redact/span.h"
#include "util/buffer.h"
#include "util/mem.h"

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

struct escape_end {
    size_t unescaped, original;
};

/* A text with one layer of escapes undone, of all kinds but "+". Start one as {0}. */
struct unescaped {
    struct buffer text;
    VECTOR(struct escape_end) ends;
};

/* Returns false, and does nothing, if the text has no escape. A NUL follows the text. */
bool escapes_undo(struct span text, struct unescaped *out);

/* Where a place in the unescaped text is in the original. */
size_t escapes_origin(const struct unescaped *unescaped, size_t offset);

void escapes_free(struct unescaped *unescaped);

/* Appends what the inside of a quoted string stands for. */
void escapes_undo_backslashes(struct span text, struct buffer *out);
