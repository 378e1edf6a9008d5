/* V8's own format: rows of numbers, whose layout differs between versions and is in the header. */
#include "heap/loader.h"

#include "util/json.h"
#include "util/text.h"

enum {
    BATCH_VALUES = 4096
};

enum {
    NODE_TYPE,
    NODE_NAME,
    NODE_ID,
    NODE_SIZE,
    NODE_EDGES,
    NODE_STATE
};
enum {
    EDGE_TYPE,
    EDGE_NAME,
    EDGE_TO
};
enum {
    PLACE_NODE,
    PLACE_SCRIPT_ID,
    PLACE_LINE,
    PLACE_COLUMN,
    PLACE_SCRIPT_NODE
};

/* In the order above. The last of each may be absent, but for an edge's. */
static const char *const node_fields[] = {"type",      "name",       "id",
                                          "self_size", "edge_count", "detachedness"};
static const char *const edge_fields[] = {"type", "name_or_index", "to_node"};
static const char *const location_fields[] = {"object_index", "script_id", "line", "column",
                                              "script_object_index"};

static void read_layout(struct loader *loader, const cJSON *fields, const char *const *names,
                        int count, int required, struct row_layout *layout)
{
    memset(layout->at, -1, sizeof layout->at);
    const cJSON *field;
    cJSON_ArrayForEach (field, fields) {
        for (int i = 0; i < count; i++)
            if (text_equals(cJSON_GetStringValue(field), names[i]))
                layout->at[i] = layout->width;
        layout->width++;
    }
    if (layout->width > MAX_FIELDS)
        json_reader_fail(loader->reader, "its header has more than %d fields a row", MAX_FIELDS);
    for (int i = 0; i < required; i++)
        if (layout->at[i] < 0)
            json_reader_fail(loader->reader, "the field \"%s\" is not in the header that ends",
                             names[i]);
}

static void read_types(struct loader *loader, const cJSON *names, struct intern *types,
                       struct type_map *map)
{
    const cJSON *name;
    cJSON_ArrayForEach (name, names) {
        if (!cJSON_IsString(name) || map->count == MAX_TYPES)
            break;
        struct json_text text = {name->valuestring, strlen(name->valuestring)};
        map->ours[map->count++] = loader_type(loader, types, text);
    }
}

static int64_t header_count(const cJSON *header, const char *key, int64_t fallback)
{
    double value = json_number(header, key, -1);
    return value >= 0 && value <= MAX_SIZE_BYTES ? (int64_t)value : fallback;
}

void raw_read_header(struct loader *loader)
{
    struct buffer text = {0};
    if (!json_read_raw(loader->reader, &text))
        return;
    cJSON *header = json_parse(text.data, text.size);
    const cJSON *meta = json_get(header, "meta");
    struct raw_layout *raw = &loader->raw;
    struct heap *heap = loader->heap;

    read_layout(loader, json_get(meta, "node_fields"), node_fields, 6, 5, &raw->node);
    read_layout(loader, json_get(meta, "edge_fields"), edge_fields, 3, 3, &raw->edge);
    if (json_get(meta, "location_fields"))
        read_layout(loader, json_get(meta, "location_fields"), location_fields, 5, 4,
                    &raw->location);
    read_types(loader, cJSON_GetArrayItem(json_get(meta, "node_types"), raw->node.at[NODE_TYPE]),
               &heap->node_type_names, &raw->node_types);
    read_types(loader, cJSON_GetArrayItem(json_get(meta, "edge_types"), raw->edge.at[EDGE_TYPE]),
               &heap->edge_type_names, &raw->edge_types);

    raw->node_count = header_count(header, "node_count", -1);
    raw->edge_count = header_count(header, "edge_count", -1);
    raw->root_index = header_count(header, "root_index", 0);
    heap->extra_native_bytes = header_count(header, "extra_native_bytes", 0);
    heap->raw_node_fields = raw->node.width;
    cJSON_Delete(header);
    buffer_free(&text);
}

/* Hands `take` the rows of the next array, a batch at a time, until it fails. */
static void read_rows(struct loader *loader, const char *section, int width,
                      bool (*take)(struct loader *loader, const int64_t *rows, size_t count))
{
    int64_t values[BATCH_VALUES];
    size_t capacity = BATCH_VALUES - BATCH_VALUES % width;
    size_t count;
    json_enter_array(loader->reader);
    do {
        count = json_read_integers(loader->reader, values, capacity);
        if (count % width)
            json_reader_fail(loader->reader, "it is inconsistent: \"%s\" ends within a row",
                             section);
    } while (json_reader_check(loader->reader, NULL) && take(loader, values, count / width) &&
             count == capacity);
}

static bool reject(struct loader *loader, const char *row, uint32_t number, const char *fault)
{
    json_reader_fail(loader->reader, "it is inconsistent: %s %u %s, seen", row, number, fault);
    return false;
}

static bool below(int64_t value, uint64_t limit)
{
    return (uint64_t)value < limit;
}

/* The node at an offset into V8's array of nodes, or HEAP_NONE. */
static uint32_t node_at(const struct heap *heap, int64_t offset)
{
    /* Narrow division is much the faster. */
    uint64_t node = below(offset, UINT32_MAX) ? (uint32_t)offset / heap->raw_node_fields
                                              : (uint64_t)offset / heap->raw_node_fields;
    bool valid = node < heap->node_count && node * heap->raw_node_fields == (uint64_t)offset;
    return valid ? node : HEAP_NONE;
}

static bool take_nodes(struct loader *loader, const int64_t *row, size_t count)
{
    if (!loader_reserve_nodes(loader, count))
        return false;
    struct heap *heap = loader->heap;
    const struct row_layout layout = loader->raw.node;
    const int *at = layout.at;
    for (uint32_t node = heap->node_count; count--; node++, row += layout.width) {
        if (!below(row[at[NODE_TYPE]], loader->raw.node_types.count))
            return reject(loader, "node", node, "has a type that the header lacks");
        if (!below(row[at[NODE_NAME]] | row[at[NODE_ID]], UINT64_C(1) << 32) ||
            !below(row[at[NODE_SIZE]], MAX_SIZE_BYTES) ||
            !below(row[at[NODE_EDGES]], HEAP_MAX_COUNT - heap->first_edge[node]))
            return reject(loader, "node", node, "has a number out of range");
        int64_t state = at[NODE_STATE] < 0 ? DOM_UNKNOWN : row[at[NODE_STATE]];
        heap->type[node] = loader->raw.node_types.ours[row[at[NODE_TYPE]]];
        heap->dom_state[node] = below(state, DOM_DETACHED + 1) ? state : DOM_UNKNOWN;
        heap->name[node] = row[at[NODE_NAME]];
        heap->id[node] = row[at[NODE_ID]];
        heap->self_size[node] = row[at[NODE_SIZE]];
        heap->location[node] = HEAP_NONE;
        heap->first_edge[node + 1] = heap->first_edge[node] + row[at[NODE_EDGES]];
        heap->node_count = node + 1;
    }
    return true;
}

static bool take_edges(struct loader *loader, const int64_t *row, size_t count)
{
    if (!loader_reserve_edges(loader, count))
        return false;
    /* A copy, or each byte stored would make the compiler read every field again. */
    const struct heap heap = *loader->heap;
    const struct row_layout layout = loader->raw.edge;
    const int *at = layout.at;
    loader->heap->edge_count += count;
    for (uint32_t edge = heap.edge_count; count--; edge++, row += layout.width) {
        uint32_t to = node_at(&heap, row[at[EDGE_TO]]);
        if (to == HEAP_NONE)
            return reject(loader, "edge", edge, "leads to no node");
        if (!below(row[at[EDGE_TYPE]], loader->raw.edge_types.count))
            return reject(loader, "edge", edge, "has a type that the header lacks");
        /* Some versions write an element's index as a signed number. */
        if (row[at[EDGE_NAME]] < INT32_MIN || row[at[EDGE_NAME]] > UINT32_MAX)
            return reject(loader, "edge", edge, "has a number out of range");
        heap.edge_type[edge] = loader->raw.edge_types.ours[row[at[EDGE_TYPE]]];
        heap.edge_name[edge] = row[at[EDGE_NAME]];
        heap.edge_to[edge] = to;
    }
    return true;
}

static bool take_locations(struct loader *loader, const int64_t *row, size_t count)
{
    struct heap *heap = loader->heap;
    const int *at = loader->raw.location.at;
    for (; count--; row += loader->raw.location.width) {
        uint32_t node = node_at(heap, row[at[PLACE_NODE]]);
        if (node == HEAP_NONE) {
            json_reader_fail(loader->reader, "it is inconsistent: a location is of no node, seen");
            return false;
        }
        struct heap_location location = {row[at[PLACE_SCRIPT_ID]], row[at[PLACE_LINE]],
                                         row[at[PLACE_COLUMN]], HEAP_NONE};
        heap->location[node] = loader_location(loader, location);
        struct script *script = loader_script(loader, location.script_id);
        if (at[PLACE_SCRIPT_NODE] >= 0 && row[at[PLACE_SCRIPT_NODE]] > 0)
            script->node = node_at(heap, row[at[PLACE_SCRIPT_NODE]]);
        if (heap->type[node] == NODE_CLOSURE)
            script->closure = node;
    }
    return true;
}

void raw_read_nodes(struct loader *loader)
{
    read_rows(loader, "nodes", loader->raw.node.width, take_nodes);
}

void raw_read_edges(struct loader *loader)
{
    read_rows(loader, "edges", loader->raw.edge.width, take_edges);
}

void raw_read_locations(struct loader *loader)
{
    if (loader->raw.location.width)
        read_rows(loader, "locations", loader->raw.location.width, take_locations);
    else
        json_skip(loader->reader);
}

void raw_read_strings(struct loader *loader)
{
    struct json_text text;
    json_enter_array(loader->reader);
    while (json_next_item(loader->reader) && json_read_string(loader->reader, &text))
        if (!heap_add_string(loader->heap, text, loader->err))
            json_reader_fail(loader->reader, "out of memory");
}

static bool check_count(int64_t declared, uint32_t actual, const char *things, struct error *err)
{
    return declared < 0 || declared == actual ||
           error_set(err, ERROR_INPUT,
                     "it is inconsistent: its header declares %lld %s, and it has %u",
                     (long long)declared, things, actual);
}

bool raw_finish(struct loader *loader)
{
    struct heap *heap = loader->heap;
    if (!check_count(loader->raw.node_count, heap->node_count, "nodes", loader->err) ||
        !check_count(loader->raw.edge_count, heap->edge_count, "edges", loader->err))
        return false;
    heap->root = node_at(heap, loader->raw.root_index);
    return heap->root != HEAP_NONE ||
           error_set(loader->err, ERROR_INPUT, "it is inconsistent: its root is no node");
}
