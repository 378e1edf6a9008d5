/* The lists that vitexec's summary has. They go by V8's types and names, not by classes. */
#include "heap/summary_lists.h"

#include "heap/ranking.h"
#include "util/json_write.h"
#include "util/text.h"

struct constructor {
    uint32_t node; /* the first of its type and name */
    uint32_t count;
    uint64_t self_bytes;
};

static void write_type_and_name(struct buffer *json, const struct heap *heap, uint32_t node)
{
    struct json_text name = heap_string(heap, heap->name[node]);
    json_write_separator(json);
    json_write(json, "{type:%s,name:%.*s",
               intern_key(&heap->node_type_names, heap->type[node], NULL), (int)name.size,
               name.data);
}

static bool list_constructors(const struct heap *heap, bool by_count, size_t top,
                              struct buffer *json)
{
    struct intern keys = {0};
    VECTOR(struct constructor) all = {0};
    for (uint32_t node = 0; node < heap->node_count; node++) {
        if (heap_is_string(heap, node) || heap->type[node] == NODE_NUMBER)
            continue;
        uint32_t key[] = {heap->type[node], heap->name[node]};
        uint32_t number = intern_add(&keys, key, sizeof key);
        if (number >= all.count)
            VECTOR_PUSH(&all, (struct constructor){.node = node});
        all.items[number].count++;
        all.items[number].self_bytes += heap->self_size[node];
    }
    struct ranking ranking = {.limit = top};
    for (size_t i = 0; i < all.count; i++)
        ranking_offer(&ranking, i, by_count ? all.items[i].count : all.items[i].self_bytes);
    ranking_sort(&ranking);
    for (size_t i = 0; i < ranking.best.count && all.count; i++) {
        struct constructor row = all.items[ranking.best.items[i].item];
        write_type_and_name(json, heap, row.node);
        json_write(json, ",count:%u,selfSize:%zu}", row.count, (size_t)row.self_bytes);
    }
    ranking_free(&ranking);
    free(all.items);
    intern_free(&keys);
    return true;
}

bool list_constructors_by_count(const struct heap *heap, size_t top, struct buffer *json,
                                struct error *err)
{
    (void)err;
    return list_constructors(heap, true, top, json);
}

bool list_constructors_by_size(const struct heap *heap, size_t top, struct buffer *json,
                               struct error *err)
{
    (void)err;
    return list_constructors(heap, false, top, json);
}

static bool list_largest(const struct heap *heap, bool (*fits)(const struct heap *, uint32_t node),
                         size_t top, struct buffer *json)
{
    struct ranking ranking = {.limit = top};
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (heap->self_size[node] >= ranking.floor && fits(heap, node))
            ranking_offer(&ranking, node, heap->self_size[node]);
    ranking_sort(&ranking);
    for (size_t i = 0; i < ranking.best.count; i++) {
        uint32_t node = ranking.best.items[i].item;
        write_type_and_name(json, heap, node);
        json_write(json, ",selfSize:%zu,id:%u}", (size_t)heap->self_size[node], heap->id[node]);
    }
    ranking_free(&ranking);
    return true;
}

static bool is_array(const struct heap *heap, uint32_t node)
{
    return heap->type[node] == NODE_ARRAY ||
           (heap->type[node] == NODE_OBJECT && text_equals(heap_name(heap, node), "Array"));
}

static bool is_array_buffer(const struct heap *heap, uint32_t node)
{
    return (heap->type[node] == NODE_OBJECT || heap->type[node] == NODE_NATIVE) &&
           strstr(heap_name(heap, node), "ArrayBuffer");
}

bool list_large_strings(const struct heap *heap, size_t top, struct buffer *json, struct error *err)
{
    (void)err;
    return list_largest(heap, heap_is_string, top, json);
}

bool list_large_arrays(const struct heap *heap, size_t top, struct buffer *json, struct error *err)
{
    (void)err;
    return list_largest(heap, is_array, top, json);
}

bool list_large_array_buffers(const struct heap *heap, size_t top, struct buffer *json,
                              struct error *err)
{
    (void)err;
    return list_largest(heap, is_array_buffer, top, json);
}
