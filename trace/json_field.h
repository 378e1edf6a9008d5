/* Reads the members of formats that many tools write loosely: a value of an unexpected kind, null
 * above all, is passed over as if the member were absent. */
#pragma once

#include "util/json_reader.h"
#include "util/mem.h"

/* Enter the container, or skip the value and return false. */
bool field_object(struct json_reader *reader);
bool field_array(struct json_reader *reader);

/* Takes a number in quotes too. One that no time or size could be gives the fallback, so that sums
 * stay finite. */
double field_number(struct json_reader *reader, double fallback);
int field_int(struct json_reader *reader, int fallback);
bool field_bool(struct json_reader *reader);

/* Replaces the contents of `out` with a string, or with a number's digits. */
void field_text(struct json_reader *reader, struct buffer *out);

/* In an object that was not yet entered, moves to the value of the member `name`. */
bool field_seek(struct json_reader *reader, const char *name);

/* VECTOR_PUSH for what grows with the input: a lack of memory fails the reader. */
#define FIELD_PUSH(reader, vector, ...)                                          \
    do {                                                                         \
        if (json_reader_reserve(reader, &(vector)->items, &(vector)->capacity,   \
                                (vector)->count + 1, sizeof *(vector)->items)) { \
            (vector)->items[(vector)->count] = (__VA_ARGS__);                    \
            (vector)->count++;                                                   \
        }                                                                        \
    } while (0)
