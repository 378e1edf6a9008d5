/* Allocation. The x functions are for small things and abort when memory runs out; whatever grows
 * with an input file goes through array_reserve, which fails with an error. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "util/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Has a program end in its own way, rather than abort. Call it before any thread starts. */
void mem_on_exhaustion(void (*end_program)(void));

/* Returns zeroed memory. */
void *xalloc(size_t size) NEVER_NULL;
void *xrealloc(void *memory, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;

/* Frees `*slot` and stores a copy of `text`, which may be NULL. */
void xstrset(char **slot, const char *text);

/* Makes room for `needed` items in the array that `items_pointer` (a T **) points to, growing it
 * geometrically. New items are not initialised. */
bool array_reserve(void *items_pointer, size_t *capacity, size_t needed, size_t item_size,
                   struct error *err);

/* A small growable array. Start it as {0} and free its `items`. */
#define VECTOR(type)                                                  \
    struct {                                                          \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count;                                                 \
        size_t capacity;                                              \
    }

void vector_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size);

/* Appends a value to a VECTOR; aborts when memory runs out. */
#define VECTOR_PUSH(vector, ...)                                                \
    do {                                                                        \
        vector_grow(&(vector)->items, &(vector)->capacity, (vector)->count + 1, \
                    sizeof *(vector)->items);                                   \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                       \
        (vector)->count++;                                                      \
    } while (0)
