/* Sorting VECTORs. */
#pragma once

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* qsort must not be given the NULL of an empty vector. */
#define VECTOR_SORT(vector, compare)                                                   \
    do {                                                                               \
        if ((vector)->count > 1)                                                       \
            qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compare); \
    } while (0)
