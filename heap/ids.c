#include "heap/ids.h"

#include "heap/analysis.h"

static uint32_t *probe(const struct id_index *index, uint32_t id)
{
    size_t at = (uint64_t)(id * 0x9E3779B1u) * index->slot_count >> 32;
    while (index->slots[at] && index->ids[index->slots[at] - 1] != id)
        at = at + 1 < index->slot_count ? at + 1 : 0;
    return &index->slots[at];
}

bool id_index_build(struct id_index *index, const uint32_t *ids, uint32_t count, struct error *err)
{
    size_t wanted = (size_t)count * 2 + 1;
    *index = (struct id_index){.ids = ids, .slot_count = wanted < UINT32_MAX ? wanted : UINT32_MAX};
    if (!HEAP_ALLOC(index->slots, index->slot_count, err))
        return false;
    for (uint32_t node = count; node-- > 0;)
        *probe(index, ids[node]) = node + 1;
    return true;
}

uint32_t id_index_find(const struct id_index *index, uint32_t id)
{
    return *probe(index, id) - 1;
}

void id_index_free(struct id_index *index)
{
    free(index->slots);
    *index = (struct id_index){0};
}
