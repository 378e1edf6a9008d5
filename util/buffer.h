/* Growable bytes, always followed by a NUL. Start one as {0}. It aborts when memory runs out, so
 * whoever fills it from outside input caps that input. One thread at a time. */
#pragma once

#include <stddef.h>

#include "util/error.h"

struct buffer {
    char *data; /* NULL until something is appended */
    size_t size;
    size_t capacity;
};

/* Returns room for `extra` more bytes. buffer_commit then says how many were written there. */
char *buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_commit(struct buffer *buffer, size_t written);

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Keeps the first `size` bytes. */
void buffer_truncate(struct buffer *buffer, size_t size);

/* Drops the first `size` bytes. */
void buffer_consume(struct buffer *buffer, size_t size);

/* The contents as a string; "" when empty. */
const char *buffer_text(const struct buffer *buffer);

/* Hands the contents to the caller, who frees them, and leaves the buffer empty. Never NULL. */
char *buffer_release(struct buffer *buffer);

bool buffer_equals(const struct buffer *one, const struct buffer *other);

void buffer_free(struct buffer *buffer);
