/* Builds results as cJSON values, for json_write_tree to print. An object starts as NULL, and is
 * made with its first member. A member replaces one of the same name. */
#pragma once

#include "util/json.h"

/* The value that a json_write() template gives. The caller deletes it. */
cJSON *json_make(const char *format, ...) PRINTF_LIKE(1, 2);

/* Sets the members of a template without braces: json_set(&result, "path:%s,lines:%zu", ...). */
void json_set(cJSON **object, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL is set as null. Returns the member, which stays the object's. */
cJSON *json_set_take(cJSON **object, const char *name, cJSON *value);

/* For JSON text that must be printed as it is, such as a value from the page. */
void json_set_verbatim(cJSON **object, const char *name, const char *json);

/* Moves the members of `other`, which may be NULL, into `object`. */
void json_merge_take(cJSON **object, cJSON *other);
