/* Sorting and searching VECTORs. */
#pragma once

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* qsort must not be given the NULL of an empty vector. */
#define VECTOR_SORT(vector, compare)                                                   \
    do {                                                                               \
        if ((vector)->count > 1)                                                       \
            qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compare); \
    } while (0)

/* For doubles, and for structs that start with one, such as a time. */
static inline int compare_leading_doubles(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

static inline size_t search_leading_doubles(const void *items, size_t count, size_t item_size,
                                            double at_us)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const double *)((const char *)items + middle * item_size) <= at_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* In a vector sorted by compare_leading_doubles, the index of the first item after `at_us`, or the
 * count. */
#define VECTOR_AFTER(vector, at_us) \
    search_leading_doubles((vector)->items, (vector)->count, sizeof *(vector)->items, at_us)
