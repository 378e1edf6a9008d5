#include "util/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void (*on_exhaustion)(void) = abort;

void mem_on_exhaustion(void (*end_program)(void))
{
    on_exhaustion = end_program;
}

static _Noreturn void give_up(void)
{
    on_exhaustion();
    abort();
}

static void *checked(void *memory)
{
    if (!memory)
        give_up();
    return memory;
}

void *xalloc(size_t size)
{
    return checked(calloc(1, size ? size : 1));
}

void *xrealloc(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void xstrset(char **slot, const char *text)
{
    char *copy = text ? xstrdup(text) : NULL;
    free(*slot);
    *slot = copy;
}

bool array_reserve(void *items_pointer, size_t *capacity, size_t needed, size_t item_size,
                   struct error *err)
{
    if (needed <= *capacity)
        return true;
    size_t grown = *capacity + *capacity / 2 + 8;
    size_t count = needed > grown ? needed : grown;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = reallocarray(items, count, item_size);
    if (!items)
        return error_set(err, ERROR_SYSTEM, "out of memory for %zu items of %zu bytes", count,
                         item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = count;
    return true;
}

void vector_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size)
{
    if (!array_reserve(items_pointer, capacity, needed, item_size, NULL))
        give_up();
}
