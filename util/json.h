/* Small JSON documents as cJSON trees: a parser that survives what browsers send, and typed,
 * case-sensitive getters. Big files go through json_reader.h instead. */
#pragma once

#include <cjson/cJSON.h>

#include "util/buffer.h"

/* Parses `size` bytes that are followed by a NUL. Escapes that cJSON would reject or cut a string
 * at (half a surrogate pair, \u0000) are first rewritten in place to U+FFFD. Returns NULL for
 * anything but one whole value nested at most 1,000 deep. */
cJSON *json_parse(char *text, size_t size);

/* The same for a string that must stay as it is. */
cJSON *json_parse_copy(const char *text);

/* For JSON that a person wrote: fails with the line of a syntax error, if there is one. */
bool json_check_syntax(char *text, size_t size, struct error *err);

/* `path` is one key, or several joined by dots. A missing value, one of another type and a NULL
 * `object` all give NULL, the fallback or false. */
const cJSON *json_get(const cJSON *object, const char *path);
const char *json_string(const cJSON *object, const char *path, const char *fallback);
double json_number(const cJSON *object, const char *path, double fallback);
bool json_bool(const cJSON *object, const char *path);

/* Appends a tree as compact JSON, by the rules of json_write.h; null for NULL. */
void json_write_tree(struct buffer *out, const cJSON *value);
