#include "util/intern.h"

#include <string.h>

struct intern_slot {
    uint32_t hash;
    uint32_t number_plus_one; /* 0 in a free slot */
};

static uint32_t hash_bytes(const char *key, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        if (size - at >= 8)
            memcpy(&word, key + at, 8);
        else
            memcpy(&word, key + at, size - at);
        hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 29;
    }
    return (hash * UINT64_C(0x9E3779B97F4A7C15)) >> 32;
}

/* Returns the slot that holds the key, or the free one where it belongs. */
static struct intern_slot *probe(const struct intern *table, const void *key, size_t size,
                                 uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct intern_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->number_plus_one)
            return slot;
        if (slot->hash != hash)
            continue;
        size_t held_size;
        const char *held = intern_key(table, slot->number_plus_one - 1, &held_size);
        if (held_size == size && (size == 0 || memcmp(held, key, size) == 0))
            return slot;
    }
}

static void grow(struct intern *table)
{
    size_t count = table->slot_count ? table->slot_count * 2 : 16;
    struct intern_slot *slots = xalloc(count * sizeof *slots);
    for (size_t i = 0; i < table->slot_count; i++) {
        if (!table->slots[i].number_plus_one)
            continue;
        size_t at = table->slots[i].hash;
        while (slots[at & (count - 1)].number_plus_one)
            at++;
        slots[at & (count - 1)] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
}

uint32_t intern_add(struct intern *table, const void *key, size_t size)
{
    if (table->ends.count >= table->slot_count / 4 * 3)
        grow(table);
    uint32_t hash = hash_bytes(key, size);
    struct intern_slot *slot = probe(table, key, size, hash);
    if (!slot->number_plus_one) {
        buffer_append(&table->keys, key, size);
        buffer_putc(&table->keys, '\0');
        VECTOR_PUSH(&table->ends, table->keys.size);
        *slot = (struct intern_slot){hash, intern_count(table)};
    }
    return slot->number_plus_one - 1;
}

uint32_t intern_find(const struct intern *table, const void *key, size_t size)
{
    if (table->slot_count == 0)
        return INTERN_NONE;
    return probe(table, key, size, hash_bytes(key, size))->number_plus_one - 1;
}

const char *intern_key(const struct intern *table, uint32_t number, size_t *size)
{
    size_t start = number ? table->ends.items[number - 1] : 0;
    if (size)
        *size = table->ends.items[number] - start - 1;
    return table->keys.data + start;
}

uint32_t intern_count(const struct intern *table)
{
    return table->ends.count;
}

void intern_free(struct intern *table)
{
    buffer_free(&table->keys);
    free(table->ends.items);
    free(table->slots);
    *table = (struct intern){0};
}
