/* Strings: tests, and ways to write text from a page or a user so that it stays text. */
#pragma once

#include <stdint.h>

#include "util/buffer.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/* These take NULL as a string that equals and contains nothing. */
bool text_equals(const char *text, const char *other);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Like text_ends_with, ignoring letter case, as file extensions need. */
bool text_has_extension(const char *path, const char *extension);

/* Returns the length of the UTF-8 character at `text` and stores it in `*code_point`, or returns 0
 * if the bytes there are not one. `size` is at least 1. */
size_t text_decode(const char *text, size_t size, uint32_t *code_point);

/* How many of the first `size` bytes fit into `limit` without half a character. */
size_t text_cut(const char *text, size_t size, size_t limit);

/* Appends valid UTF-8 that a terminal only displays: control characters other than tab and newline
 * become \xNN. */
void text_append_terminal(struct buffer *out, const char *text, size_t size);

/* Appends valid UTF-8 for an HTML or XML text node or quoted attribute. */
void text_append_markup(struct buffer *out, const char *text, size_t size);

struct short_text {
    char text[32];
};

/* "812 B", "1.3 MB": decimal units, as DevTools shows them. */
struct short_text text_bytes(double size_bytes);
