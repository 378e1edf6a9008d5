/* Heap snapshots, raw and decoded, through every question. What we decode, we can read again. */
#include "tests/fuzz/fuzz.h"

#include "heap/decode.h"
#include "heap/diff.h"
#include "heap/leaks.h"
#include "heap/retainers.h"

static struct heap *decode_and_load(const struct heap *heap, uint64_t min_retained_bytes)
{
    char *path = fuzz_scratch_path("decoded.json");
    struct outfile *file = outfile_open(path, OUTFILE_PLAIN, NULL);
    bool ok = heap_decode(heap, file, min_retained_bytes, NULL, NULL) && outfile_finish(file, NULL);
    outfile_free(file);
    struct heap *again = heap_load_file(path, NULL, NULL);
    assert(ok && again);
    free(path);
    return again;
}

/* The decoded form names dominators by id. */
static bool has_unique_ids(const struct heap *heap)
{
    struct intern ids = {0};
    for (uint32_t node = 0; node < heap->node_count; node++)
        intern_add(&ids, &heap->id[node], sizeof *heap->id);
    bool unique = intern_count(&ids) == heap->node_count;
    intern_free(&ids);
    return unique;
}

static void expect_answer(bool answered, struct buffer *json)
{
    if (answered)
        fuzz_expect_json(json);
    buffer_free(json);
}

/* One file stands for a series: before snapshot `id % LEAK_MIN_SNAPSHOTS`, a node has another id
 * and no size. `earlier` is a copy of `last`, and is changed. */
static void find_leaks(struct heap *earlier, const struct heap *last)
{
    struct leak_finder *finder = leak_finder_new(LEAK_MIN_SNAPSHOTS);
    for (unsigned snapshot = 0; snapshot < LEAK_MIN_SNAPSHOTS; snapshot++) {
        for (uint32_t node = 0; node < last->node_count; node++) {
            bool exists = last->id[node] % LEAK_MIN_SNAPSHOTS <= snapshot;
            earlier->id[node] = last->id[node] + (exists ? 0 : (snapshot + 1) << 28);
            earlier->self_size[node] = exists ? last->self_size[node] : 0;
        }
        if (!leak_finder_add(finder, earlier, (struct leak_extras){0}, NULL))
            break;
    }
    struct buffer out = {0};
    leaks_write_json(&out, &leak_finder_result(finder)->found);
    fuzz_expect_json(&out);
    leaks_write_text(&out, leak_finder_result(finder));
    buffer_free(&out);
    leak_finder_free(finder);
}

void fuzz_one(char *text, size_t size)
{
    char *path = fuzz_file(text, size);
    if (!FUZZ_COMMAND("heap", "summary", path))
        return;
    struct heap *heap = heap_load_file(path, NULL, NULL);
    uint32_t node = size % heap->node_count;
    const char *class_name = heap_class_name(heap, heap->class_of[node]);
    struct buffer json = {0};
    expect_answer(heap_retainers_of_id(heap, heap->id[node], 0, &json, NULL), &json);
    expect_answer(heap_retainers_of_class(heap, class_name, 0, &json, NULL), &json);

    struct heap *again = has_unique_ids(heap) ? decode_and_load(heap, size % 2 ? 0 : 100)
                                              : heap_load_file(path, NULL, NULL);
    expect_answer(heap_diff(heap, again, 0, &json, NULL), &json);
    if (!again->pruned_below_bytes) {
        assert(again->node_count == heap->node_count && again->edge_count == heap->edge_count);
        find_leaks(again, heap);
    }
    heap_free(again);
    heap_free(heap);
}
