/* Moves through UTF-8 text while counting as V8 and source maps do: in UTF-16 units, from 0. */
#pragma once

#include <stddef.h>

struct text_cursor {
    const char *at;
    int line, column;
    size_t offset; /* in units */
};

/* Moves over one character, and returns its bytes; 0 at the end of the text. */
size_t text_cursor_step(struct text_cursor *cursor);

/* These move only forwards, and stop at the end of the text. */
void text_cursor_seek(struct text_cursor *cursor, const char *to);
void text_cursor_seek_place(struct text_cursor *cursor, int line, int column);
