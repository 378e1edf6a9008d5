#include "heap/loader.h"

struct column {
    void *items_pointer;
    size_t item_size;
};

#define COLUMN(items)             \
    {                             \
        &(items), sizeof *(items) \
    }

static bool reserve(struct loader *loader, const struct column *columns, size_t column_count,
                    size_t *capacity, size_t needed)
{
    if (needed > HEAP_MAX_COUNT) {
        json_reader_fail(loader->reader, "it has more than %u nodes or edges", HEAP_MAX_COUNT);
        return false;
    }
    size_t old_capacity = *capacity;
    for (size_t i = 0; i < column_count; i++) {
        *capacity = old_capacity;
        if (!array_reserve(columns[i].items_pointer, capacity, needed + 1, columns[i].item_size,
                           loader->err)) {
            json_reader_fail(loader->reader, "out of memory");
            return false;
        }
    }
    return true;
}

bool loader_reserve_nodes(struct loader *loader, size_t extra)
{
    struct heap *heap = loader->heap;
    size_t needed = heap->node_count + extra;
    if (needed < loader->node_capacity && needed <= HEAP_MAX_COUNT)
        return true;
    const struct column columns[] = {
        COLUMN(heap->type),
        COLUMN(heap->dom_state),
        COLUMN(heap->name),
        COLUMN(heap->id),
        COLUMN(heap->location),
        COLUMN(heap->self_size),
        COLUMN(heap->first_edge),
        COLUMN(heap->class_of),
        COLUMN(heap->dominator),
        COLUMN(heap->retained_size),
        COLUMN(heap->pruned_distance),
    };
    size_t column_count = COUNT_OF(columns) - !heap->pruned_below_bytes;
    if (!reserve(loader, columns, column_count, &loader->node_capacity, needed))
        return false;
    heap->first_edge[0] = 0;
    return true;
}

bool loader_reserve_edges(struct loader *loader, size_t extra)
{
    struct heap *heap = loader->heap;
    const struct column columns[] = {COLUMN(heap->edge_type), COLUMN(heap->edge_name),
                                     COLUMN(heap->edge_to)};
    return reserve(loader, columns, COUNT_OF(columns), &loader->edge_capacity,
                   heap->edge_count + extra);
}

uint8_t loader_type(struct loader *loader, struct intern *types, struct json_text name)
{
    uint32_t type = intern_add(types, name.data, name.size);
    if (type >= MAX_TYPES)
        json_reader_fail(loader->reader, "it has more than %d types", MAX_TYPES);
    return type;
}

struct script *loader_script(struct loader *loader, uint32_t script_id)
{
    uint32_t number = intern_add(&loader->script_ids, &script_id, sizeof script_id);
    if (number == loader->scripts.count)
        VECTOR_PUSH(&loader->scripts, (struct script){HEAP_NONE, HEAP_NONE, HEAP_NONE});
    return &loader->scripts.items[number];
}

uint32_t loader_location(struct loader *loader, struct heap_location location)
{
    uint32_t number = intern_add(&loader->location_keys, &location, sizeof location);
    if (number == loader->heap->locations.count)
        VECTOR_PUSH(&loader->heap->locations, location);
    return number;
}

bool loader_name_scripts(struct loader *loader)
{
    struct heap *heap = loader->heap;
    for (size_t i = 0; i < loader->scripts.count; i++) {
        struct script *script = &loader->scripts.items[i];
        const char *name = script->node != HEAP_NONE ? heap_script_name(heap, script->node)
                                                     : heap_function_script(heap, script->closure);
        if (!name)
            continue;
        char *copy = xstrdup(name);
        script->name = heap_string_count(heap);
        bool added = heap_add_string(heap, (struct json_text){copy, strlen(copy)}, loader->err);
        free(copy);
        if (!added)
            return false;
    }
    for (size_t i = 0; i < heap->locations.count; i++) {
        struct heap_location *location = &heap->locations.items[i];
        location->script_name = loader_script(loader, location->script_id)->name;
    }
    return true;
}
