/* Keeps the best few of any number of items. Start one as {.limit = N}; 0 keeps all. */
#pragma once

#include <stdint.h>

#include "util/mem.h"

struct ranking {
    size_t limit;
    VECTOR(struct ranked) best;
    uint64_t floor; /* a lower score cannot make it */
    bool full;
    uint32_t floor_item; /* once full, the last of the best */
};

struct ranked {
    uint64_t score;
    uint32_t item;
};

void ranking_offer(struct ranking *ranking, uint32_t item, uint64_t score);

/* Leaves `best` with the highest score first, and the lower item first among equals. */
void ranking_sort(struct ranking *ranking);

void ranking_free(struct ranking *ranking);
