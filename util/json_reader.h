/* Reads JSON of any size as it arrives, holding only the current string or number. A leading UTF-8
 * byte order mark is skipped. One thread at a time.
 *
 *     struct json_text key;
 *     json_enter_object(reader);
 *     while (json_next_key(reader, &key)) {
 *         if (json_text_is(key, "ts"))
 *             json_read_number(reader, &ts);
 *         else
 *             json_skip(reader);
 *     }
 *     if (!json_reader_finish(reader, err))
 *
 * The first failure sticks: every later call returns false, so loops end and one check afterwards
 * is enough. A failed read stores 0, false or "". Asking for a kind of value that is not there is
 * a failure; json_peek tells the kind beforehand. Each member or item must be read or skipped. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "util/buffer.h"
#include "util/infile.h"
#include "util/progress.h"

/* The longest string or raw value that can be read, as written. Skipped ones have no limit. */
#define JSON_READER_MAX_VALUE_BYTES ((size_t)1 << 30)

/* The most containers that can be entered at once. Skipped ones have no limit. */
#define JSON_READER_MAX_DEPTH 10000

struct json_reader;

enum json_kind {
    JSON_KIND_NONE, /* the reader has failed */
    JSON_KIND_OBJECT,
    JSON_KIND_ARRAY,
    JSON_KIND_STRING,
    JSON_KIND_NUMBER,
    JSON_KIND_BOOL,
    JSON_KIND_NULL,
};

/* Bytes that the reader owns. A NUL follows them, and more may be among them. */
struct json_text {
    const char *data;
    size_t size;
};

static inline bool json_text_is(struct json_text text, const char *other)
{
    return text.size == strlen(other) && memcmp(text.data, other, text.size) == 0;
}

struct json_reader *json_reader_new(struct byte_source source);

/* Reads a file as infile_open does. Later messages do not name it: add that with error_context. */
struct json_reader *json_reader_open(const char *path, struct error *err);

/* Borrows `bytes`. Cheap enough to make for each small value. */
struct json_reader *json_reader_from_memory(const char *bytes, size_t size);

/* Accepts NULL. */
void json_reader_free(struct json_reader *reader);

/* From now on, reports how much was read, and fails when `progress` (or NULL) is cancelled. */
void json_reader_watch(struct json_reader *reader, const struct progress *progress,
                       const char *stage);

/* The kind of the value that comes next. */
enum json_kind json_peek(struct json_reader *reader);

bool json_enter_object(struct json_reader *reader);
bool json_enter_array(struct json_reader *reader);

/* Moves to the next member's value, or leaves the object and returns false. `key` is valid until
 * the next json_next_key, at any depth. */
bool json_next_key(struct json_reader *reader, struct json_text *key);

/* Moves to the next item, or leaves the array and returns false. */
bool json_next_item(struct json_reader *reader);

/* Unescaped, with U+FFFD for half a surrogate pair; other bytes are as in the input, so they need
 * not be UTF-8. Valid until the next call on the reader. */
bool json_read_string(struct json_reader *reader, struct json_text *text);

/* Correctly rounded, in any locale. */
bool json_read_number(struct json_reader *reader, double *value);

/* Takes any number whose value is whole and fits, also 1.0 and 1e3. */
bool json_read_integer(struct json_reader *reader, int64_t *value);

bool json_read_bool(struct json_reader *reader, bool *value);

/* In an entered array, does json_next_item and json_read_integer up to `capacity` times, much
 * faster. Returns the number stored; fewer than `capacity` means that it left the array or failed.
 */
size_t json_read_integers(struct json_reader *reader, int64_t *values, size_t capacity);

/* Passes over one value. Inside it, only quotes and the count of brackets are checked. */
bool json_skip(struct json_reader *reader);

/* Like json_skip, and appends the value's text to `out`. */
bool json_read_raw(struct json_reader *reader, struct buffer *out);

/* Like array_reserve and buffer_append, but a lack of memory fails the reader. */
bool json_reader_reserve(struct json_reader *reader, void *items_pointer, size_t *capacity,
                         size_t needed, size_t item_size);
bool json_reader_append(struct json_reader *reader, struct buffer *out, struct json_text text);

/* Fails the reader with ERROR_INPUT and "MESSAGE at byte N", for a fault that the caller found. */
void json_reader_fail(struct json_reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns true if nothing has failed, and otherwise hands on the failure. `err` may be NULL. */
bool json_reader_check(const struct json_reader *reader, struct error *err);

/* Like json_reader_check, and requires that only white space is left. */
bool json_reader_finish(struct json_reader *reader, struct error *err);

/* Whether the failure is that the input ended early. All that was read before it is sound, except
 * that a last number may lack digits. */
bool json_reader_truncated(const struct json_reader *reader);

/* The number of bytes consumed, after decompression. */
uint64_t json_reader_offset(const struct json_reader *reader);
