/* Gives paths and leaks the names that a minifier took away. A snapshot holds no source maps, so
 * whoever has them supplies this. Its strings last until it is no longer used. */
#pragma once

#include "heap/heap.h"

struct original_variable {
    const char *name; /* NULL if it is not known to have had another */
    const char *file;
};

struct heap_namer {
    /* Of the function or class that is at `place`. Returns `name` if it knows no better. */
    const char *(*function)(void *context, const struct heap_location *place, const char *name);
    /* Of a variable that the function at `place` can see, or an export of that script. */
    struct original_variable (*variable)(void *context, const struct heap_location *place,
                                         const char *name, bool is_export);
    /* Rewrites a place as that in the original file. */
    void (*place)(void *context, struct heap_place *place);
    void *context;
};

/* The function that bind() made `node` from; any other node itself. */
uint32_t heap_unbound(const struct heap *heap, uint32_t node);

/* A function's name, or the name of any other node's class. `namer` may be NULL. */
const char *heap_original_name(const struct heap *heap, const struct heap_namer *namer,
                               uint32_t node);
