#include "heap/analysis.h"

#include "util/json_write.h"
#include "util/platform.h"
#include "util/text.h"

enum {
    MIN_HUGE_BYTES = 8 << 20
};

static const char *const node_type_names[] = {
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
    "concatenated string",
    "sliced string",
    "symbol",
    "bigint",
    "object shape",
};

static const char *const edge_type_names[] = {
    "context", "element", "property", "internal", "hidden", "shortcut", "weak",
};

struct heap *heap_new(void)
{
    struct heap *heap = xalloc(sizeof *heap);
    for (size_t i = 0; i < COUNT_OF(node_type_names); i++)
        intern_add(&heap->node_type_names, node_type_names[i], strlen(node_type_names[i]));
    for (size_t i = 0; i < COUNT_OF(edge_type_names); i++)
        intern_add(&heap->edge_type_names, edge_type_names[i], strlen(edge_type_names[i]));
    VECTOR_PUSH(&heap->string_starts, 0);
    return heap;
}

void heap_free(struct heap *heap)
{
    if (!heap)
        return;
    void *arrays[] = {
        heap->type,
        heap->dom_state,
        heap->name,
        heap->id,
        heap->location,
        heap->class_of,
        heap->dominator,
        heap->self_size,
        heap->retained_size,
        heap->first_edge,
        heap->edge_type,
        heap->edge_name,
        heap->edge_to,
        heap->text.items,
        heap->string_starts.items,
        heap->locations.items,
        heap->pruned_distance,
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    intern_free(&heap->node_type_names);
    intern_free(&heap->edge_type_names);
    intern_free(&heap->class_names);
    intern_free(&heap->classes);
    heap_interfaces_free(heap->interfaces);
    buffer_free(&heap->pruned_summary);
    free(heap);
}

bool heap_alloc(void *items_pointer, size_t count, size_t item_size, struct error *err)
{
    void *items = calloc(count + 1, item_size);
    memcpy(items_pointer, &items, sizeof items);
    /* Page faults would otherwise be a third of the time that a big heap takes. */
    if (items && count * item_size >= MIN_HUGE_BYTES)
        platform_prefer_huge_pages(items, count * item_size);
    return items || error_set(err, ERROR_SYSTEM, "out of memory for a heap of this size");
}

bool heap_add_string(struct heap *heap, struct json_text text, struct error *err)
{
    size_t end = heap->text.count + text.size + 1;
    if (heap->string_starts.count > HEAP_MAX_COUNT)
        return error_set(err, ERROR_INPUT, "it has more than %u strings", HEAP_MAX_COUNT);
    if (!array_reserve(&heap->text.items, &heap->text.capacity, end, 1, err) ||
        !array_reserve(&heap->string_starts.items, &heap->string_starts.capacity,
                       heap->string_starts.count + 1, sizeof(size_t), err))
        return false;
    memcpy(heap->text.items + heap->text.count, text.data, text.size);
    heap->text.items[end - 1] = '\0';
    heap->text.count = end;
    heap->string_starts.items[heap->string_starts.count++] = end;
    return true;
}

const char *heap_edge_name(const struct heap *heap, uint32_t edge)
{
    return heap_edge_is_indexed(heap, edge) ? "" : heap_string(heap, heap->edge_name[edge]).data;
}

uint32_t heap_child(const struct heap *heap, uint32_t node, const char *edge_name)
{
    if (node == HEAP_NONE)
        return HEAP_NONE;
    HEAP_FOR_EDGES (heap, node, edge)
        if (strcmp(heap_edge_name(heap, edge), edge_name) == 0)
            return heap->edge_to[edge];
    return HEAP_NONE;
}

const char *heap_script_name(const struct heap *heap, uint32_t script)
{
    static const char prefix[] = "system / Script / ";
    uint32_t source_url = heap_child(heap, script, "source_url");
    const char *name = heap_name(
        heap, source_url != HEAP_NONE && heap_is_string(heap, source_url) ? source_url : script);
    if (text_starts_with(name, prefix))
        name += strlen(prefix);
    return *name && !text_starts_with(name, "system / ") ? name : NULL;
}

const char *heap_function_script(const struct heap *heap, uint32_t closure)
{
    uint32_t shared = heap_child(heap, closure, "shared");
    uint32_t script = heap_child(heap, shared, "script");
    if (script == HEAP_NONE)
        script = heap_child(heap, shared, "script_or_debug_info");
    return script == HEAP_NONE ? NULL : heap_script_name(heap, script);
}

const char *heap_weak_map_pair(const struct heap *heap, uint32_t edge)
{
    static const char middle[] = " / part of key (";
    if (heap->edge_type[edge] != EDGE_INTERNAL)
        return NULL;
    struct json_text name = heap_string(heap, heap->edge_name[edge]);
    if (name.size < sizeof middle || name.data[name.size - 1] != ')')
        return NULL;
    const char *rest = name.data + strspn(name.data, "0123456789");
    return rest > name.data && text_starts_with(rest, middle) ? rest : NULL;
}

bool heap_is_weak_map_table_edge(const struct heap *heap, uint32_t from, uint32_t edge)
{
    const char *pair = heap_weak_map_pair(heap, edge);
    const char *table = pair ? strrchr(pair, '@') : NULL;
    return table && strtoul(table + 1, NULL, 10) == heap->id[from];
}

bool heap_is_user_root(const struct heap *heap, uint32_t node)
{
    return heap->type[node] != NODE_SYNTHETIC ||
           text_equals(heap_name(heap, node), "(Document DOM trees)");
}

bool heap_is_string(const struct heap *heap, uint32_t node)
{
    return heap->type[node] == NODE_STRING || heap->type[node] == NODE_CONCATENATED_STRING ||
           heap->type[node] == NODE_SLICED_STRING;
}

struct heap_place heap_place(const struct heap *heap, uint32_t location)
{
    if (location == HEAP_NONE)
        return (struct heap_place){0};
    struct heap_location at = heap->locations.items[location];
    char *url =
        at.script_name == HEAP_NONE ? NULL : xstrdup(heap_string(heap, at.script_name).data);
    return (struct heap_place){true, at.script_id, at.line, at.column, url};
}

void heap_place_write_json(struct buffer *out, const struct heap_place *place)
{
    if (place->known)
        json_write(out, ",location:{url:%s,scriptId:%u,line:%u,column:%u}", place->url,
                   place->script_id, place->line + 1, place->column + 1);
}

void heap_place_write_text(struct buffer *out, const struct heap_place *place)
{
    if (place->url)
        buffer_printf(out, "%s:%u:%u", place->url, place->line + 1, place->column + 1);
}
