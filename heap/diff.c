#include "heap/diff.h"

#include "heap/analysis.h"
#include "heap/decode.h"
#include "heap/ids.h"
#include "heap/ranking.h"
#include "util/json_write.h"

struct tally {
    uint32_t count;
    uint64_t bytes;
};

/* One class, in either heap or both. */
struct change {
    const struct heap *heap;
    uint32_t class_number;
    struct tally only_in[2]; /* removed, added */
};

struct side {
    const struct heap *heap;
    struct id_index ids;
    uint32_t *change_of; /* for each class */
};

struct comparison {
    struct side sides[2]; /* before, after */
    struct intern keys;
    VECTOR(struct change) changes;
};

static bool prepare_side(struct comparison *comparison, struct side *side, struct error *err)
{
    const struct heap *heap = side->heap;
    if (!id_index_build(&side->ids, heap->id, heap->node_count, err) ||
        !HEAP_ALLOC(side->change_of, intern_count(&heap->classes), err))
        return false;
    struct buffer key = {0};
    for (uint32_t i = 0; i < intern_count(&heap->classes); i++) {
        uint32_t location = heap_class(heap, i).location;
        buffer_truncate(&key, 0);
        buffer_append(&key, heap_class_name(heap, i), strlen(heap_class_name(heap, i)) + 1);
        if (location != HEAP_NONE)
            buffer_append(&key, &heap->locations.items[location],
                          offsetof(struct heap_location, script_name));
        side->change_of[i] = intern_add(&comparison->keys, key.data, key.size);
        if (side->change_of[i] == comparison->changes.count)
            VECTOR_PUSH(&comparison->changes, (struct change){.heap = heap, .class_number = i});
    }
    buffer_free(&key);
    return true;
}

static void tally_unmatched(struct comparison *comparison, int which)
{
    const struct side *side = &comparison->sides[which];
    const struct side *other = &comparison->sides[!which];
    for (uint32_t node = 0; node < side->heap->node_count; node++) {
        if (!side->heap->self_size[node])
            continue;
        uint32_t change = side->change_of[side->heap->class_of[node]];
        uint32_t twin = id_index_find(&other->ids, side->heap->id[node]);
        if (twin != HEAP_NONE && other->heap->self_size[twin] &&
            other->change_of[other->heap->class_of[twin]] == change)
            continue;
        struct tally *tally = &comparison->changes.items[change].only_in[which];
        tally->count++;
        tally->bytes += side->heap->self_size[node];
    }
}

static void write_amounts(struct buffer *json, const struct change *change)
{
    struct tally removed = change->only_in[0], added = change->only_in[1];
    json_write(json, "added:%u,removed:%u,addedSize:%zu,removedSize:%zu,sizeDelta:%lld",
               added.count, removed.count, (size_t)added.bytes, (size_t)removed.bytes,
               (long long)(added.bytes - removed.bytes));
}

static void write_changes(const struct comparison *comparison, size_t top, struct buffer *json)
{
    struct ranking ranking = {.limit = top};
    struct change whole = {0};
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct tally *only_in = comparison->changes.items[i].only_in;
        for (int which = 0; which < 2; which++) {
            whole.only_in[which].count += only_in[which].count;
            whole.only_in[which].bytes += only_in[which].bytes;
        }
        if (only_in[0].count || only_in[1].count)
            ranking_offer(&ranking, i, (UINT64_C(1) << 63) + only_in[1].bytes - only_in[0].bytes);
    }
    ranking_sort(&ranking);
    json_write(json, "{schemaVersion:%d,", HEAP_SCHEMA_VERSION);
    write_amounts(json, &whole);
    json_write(json, ",classes:[");
    for (size_t i = 0; i < ranking.best.count; i++) {
        const struct change *change = &comparison->changes.items[ranking.best.items[i].item];
        struct heap_place place =
            heap_place(change->heap, heap_class(change->heap, change->class_number).location);
        json_write_separator(json);
        json_write(json, "{name:%s,", heap_class_name(change->heap, change->class_number));
        write_amounts(json, change);
        heap_place_write_json(json, &place);
        buffer_putc(json, '}');
        free(place.url);
    }
    buffer_puts(json, "]}");
    ranking_free(&ranking);
}

bool heap_diff(struct heap *before, const struct heap *after, size_t top, struct buffer *json,
               struct error *err)
{
    if (before->pruned_below_bytes || after->pruned_below_bytes)
        return error_set(err, ERROR_INPUT, "the %s snapshot is pruned, and a diff needs every node",
                         before->pruned_below_bytes ? "first" : "second");
    struct comparison comparison = {.sides = {{.heap = before}, {.heap = after}}};
    bool ok = heap_name_plain_objects(before, after, err) &&
              prepare_side(&comparison, &comparison.sides[1], err) &&
              prepare_side(&comparison, &comparison.sides[0], err);
    if (ok) {
        tally_unmatched(&comparison, 0);
        tally_unmatched(&comparison, 1);
        write_changes(&comparison, top, json);
    }
    for (int which = 0; which < 2; which++) {
        id_index_free(&comparison.sides[which].ids);
        free(comparison.sides[which].change_of);
    }
    intern_free(&comparison.keys);
    free(comparison.changes.items);
    return ok;
}
