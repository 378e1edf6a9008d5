/* A VECTOR of strings. Start one as {0}. */
#pragma once

#include "util/buffer.h"

struct string_list {
    char **items;
    size_t count;
    size_t capacity;
};

/* Appends the list as a JSON array. */
void string_list_write(struct buffer *out, const struct string_list *list);

/* For a list that owns its strings. */
void string_list_free(struct string_list *list);
