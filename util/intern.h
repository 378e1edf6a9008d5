/* Numbers distinct byte strings 0, 1, 2... in the order of their first appearance. With an array
 * beside it, this is the project's hash map. Start one as {0}. It aborts when memory runs out, so
 * whoever fills it from outside input caps that input. One thread at a time. */
#pragma once

#include <stdint.h>

#include "util/buffer.h"
#include "util/mem.h"

#define INTERN_NONE UINT32_MAX

struct intern {
    struct buffer keys; /* each followed by a NUL */
    VECTOR(size_t) ends;
    struct intern_slot *slots;
    size_t slot_count;
};

/* Returns the key's number, which is the old intern_count() if the key is new. */
uint32_t intern_add(struct intern *table, const void *key, size_t size);

/* Returns the key's number, or INTERN_NONE. */
uint32_t intern_find(const struct intern *table, const void *key, size_t size);

/* The key, followed by a NUL and valid until the next intern_add. `size` may be NULL. */
const char *intern_key(const struct intern *table, uint32_t number, size_t *size);

uint32_t intern_count(const struct intern *table);
void intern_free(struct intern *table);
