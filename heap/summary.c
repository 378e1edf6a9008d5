#include "heap/summary.h"

#include "heap/decode.h"
#include "heap/summary_lists.h"
#include "util/json.h"
#include "util/json_write.h"

/* The length of the decoded form's lists, but for its classes, which are all there. */
enum {
    FILE_ROWS = 50
};

static const struct {
    const char *key;
    summary_list *write;
    bool file_only; /* vitexec's lists, which its users' queries expect */
} lists[] = {
    {"classes", list_classes, false},
    {"biggestRetainers", list_biggest_retainers, false},
    {"duplicatedStrings", list_duplicated_strings, false},
    {"topConstructorsByCount", list_constructors_by_count, true},
    {"topConstructorsBySelfSize", list_constructors_by_size, true},
    {"largeStrings", list_large_strings, true},
    {"largeArrays", list_large_arrays, true},
    {"largeArrayBuffers", list_large_array_buffers, true},
};

static void write_totals(const struct heap *heap, const cJSON *stored, struct buffer *json)
{
    uint32_t detached = 0;
    for (uint32_t node = 0; node < heap->node_count; node++)
        detached += heap->dom_state[node] == DOM_DETACHED;
    uint64_t total_bytes = heap->retained_size[heap->root] + heap->extra_native_bytes;
    json_write(json, "nodeCount:%f,edgeCount:%f,totalSize:%zu,detachedDomNodeCount:%f",
               json_number(stored, "nodeCount", heap->node_count),
               json_number(stored, "edgeCount", heap->edge_count), (size_t)total_bytes,
               json_number(stored, "detachedDomNodeCount", detached));
}

static void copy_rows(const cJSON *rows, size_t top, struct buffer *json)
{
    size_t count = 0;
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        json_write_separator(json);
        json_write_tree(json, row);
        if (++count == top)
            break;
    }
}

static bool write_members(const struct heap *heap, size_t top, bool for_file, struct buffer *json,
                          struct error *err)
{
    struct buffer text = {0};
    buffer_append(&text, heap->pruned_summary.data, heap->pruned_summary.size);
    cJSON *stored = text.size ? json_parse(text.data, text.size) : NULL;
    write_totals(heap, stored, json);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(lists) && (for_file || !lists[i].file_only); i++) {
        size_t rows = for_file && lists[i].write == list_classes ? 0 : top;
        json_write(json, ",%s:[", lists[i].key);
        if (stored)
            copy_rows(json_get(stored, lists[i].key), rows, json);
        else
            ok = lists[i].write(heap, rows, json, err);
        buffer_putc(json, ']');
    }
    cJSON_Delete(stored);
    buffer_free(&text);
    return ok;
}

bool heap_summarize(const struct heap *heap, size_t top, struct buffer *json, struct error *err)
{
    json_write(json, "{schemaVersion:%d,", HEAP_SCHEMA_VERSION);
    bool ok = write_members(heap, top, false, json, err);
    buffer_putc(json, '}');
    return ok;
}

bool heap_summarize_for_file(const struct heap *heap, struct buffer *json, struct error *err)
{
    json_write_separator(json);
    bool ok = write_members(heap, FILE_ROWS, true, json, err);
    json_write(json, ",extraNativeSize:%zu", (size_t)heap->extra_native_bytes);
    return ok;
}
