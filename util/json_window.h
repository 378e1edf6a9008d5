/* Private to the JSON reader: its state, and the window that slides over its input. */
#pragma once

#include "util/json_reader.h"

struct json_reader {
    char *at;   /* the next byte */
    char *end;  /* holds a NUL, which stops every scan without a test of bounds */
    char *kept; /* unless NULL, json_refill keeps the bytes from here rather than from `at` */
    char *window;
    size_t capacity;
    uint64_t window_offset;
    unsigned depth;
    bool before_first; /* a container was just entered, so no comma comes next */
    bool started, exhausted, failed, truncated;
    struct buffer key;

    struct byte_source source;
    struct infile *file;     /* owned; may be NULL */
    struct json_text memory; /* what json_reader_from_memory has yet to hand over */
    const struct progress *progress;
    const char *stage;
    struct error error;
};

/* Adds bytes after `end`, which may move the window. False at the end and after a failure. */
bool json_refill(struct json_reader *reader);

/* Refills until `size` bytes lie ahead, or returns false. */
bool json_ensure(struct json_reader *reader, size_t size);

void json_fail_truncated(struct json_reader *reader);

/* Fails with "expected WHAT", or as truncated if nothing is left. Returns false. */
bool json_fail_expected(struct json_reader *reader, const char *what);

char json_skip_space(struct json_reader *reader);

/* The next byte that is not white space, left unread; NUL at the end and after a failure. */
static inline char json_look(struct json_reader *reader)
{
    return (unsigned char)*reader->at > ' ' ? *reader->at : json_skip_space(reader);
}

/* From an opening quote, moves past the closing one. Sets `*escaped` if it met a backslash. */
bool json_pass_string(struct json_reader *reader, bool *escaped);
