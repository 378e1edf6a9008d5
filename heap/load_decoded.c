/* The decoded form, ours or vitexec's. A whole graph is analysed afresh, as V8's is; only a pruned
 * one is taken at its word. */
#include "heap/loader.h"

#include "heap/decode.h"
#include "heap/ids.h"
#include "util/json.h"

void decoded_read_version(struct loader *loader)
{
    int64_t version;
    if (json_read_integer(loader->reader, &version) && version != HEAP_SCHEMA_VERSION)
        json_reader_fail(loader->reader, "this tabcap reads schemaVersion %d, and found %lld",
                         HEAP_SCHEMA_VERSION, (long long)version);
}

static uint64_t summary_bytes(const cJSON *summary, const char *path)
{
    double value = json_number(summary, path, 0);
    return value > 0 && value < MAX_SIZE_BYTES ? (uint64_t)value : 0;
}

void decoded_read_summary(struct loader *loader)
{
    struct heap *heap = loader->heap;
    struct buffer *text = &heap->pruned_summary;
    if (!json_read_raw(loader->reader, text))
        return;
    cJSON *summary = json_parse(text->data, text->size);
    if (!cJSON_IsObject(summary))
        json_reader_fail(loader->reader, "the summary is malformed, and ends");
    heap->extra_native_bytes = summary_bytes(summary, "extraNativeSize");
    heap->pruned_below_bytes = summary_bytes(summary, "pruned.minRetainedSize");
    if (!heap->pruned_below_bytes)
        buffer_free(text);
    cJSON_Delete(summary);
}

static uint64_t read_below(struct loader *loader, uint64_t limit)
{
    int64_t value;
    if (!json_read_integer(loader->reader, &value) || (uint64_t)value < limit)
        return value;
    json_reader_fail(loader->reader, "it is inconsistent: %lld is out of range", (long long)value);
    return 0;
}

static uint32_t read_word(struct loader *loader)
{
    return read_below(loader, UINT64_C(1) << 32);
}

static struct json_text read_text(struct loader *loader)
{
    struct json_text text;
    json_read_string(loader->reader, &text);
    return text;
}

static uint32_t add_string(struct loader *loader, struct json_text text)
{
    uint32_t string = intern_add(&loader->names, text.data, text.size);
    if (string == heap_string_count(loader->heap) &&
        !heap_add_string(loader->heap, text, loader->err))
        json_reader_fail(loader->reader, "out of memory");
    return string;
}

void decoded_read_scripts(struct loader *loader)
{
    struct json_reader *reader = loader->reader;
    for (json_enter_array(reader); json_next_item(reader);) {
        uint32_t id = 0;
        uint32_t name = HEAP_NONE;
        json_enter_object(reader);
        for (struct json_text key; json_next_key(reader, &key);) {
            if (json_text_is(key, "scriptId"))
                id = read_word(loader);
            else if (json_text_is(key, "url"))
                name = add_string(loader, read_text(loader));
            else
                json_skip(reader);
        }
        loader_script(loader, id)->name = name;
    }
}

struct node_record {
    int required_fields;
    uint8_t type;
    bool detached;
    uint32_t name, id, edge_count, class_name, dominator_id;
    int64_t index, distance;
    uint64_t self_size, retained_size;
    struct heap_location location;
};

static bool read_required_field(struct loader *loader, struct json_text key,
                                struct node_record *node)
{
    if (json_text_is(key, "id"))
        node->id = read_word(loader);
    else if (json_text_is(key, "type"))
        node->type = loader_type(loader, &loader->heap->node_type_names, read_text(loader));
    else if (json_text_is(key, "name"))
        node->name = add_string(loader, read_text(loader));
    else if (json_text_is(key, "selfSize"))
        node->self_size = read_below(loader, MAX_SIZE_BYTES);
    else if (json_text_is(key, "edgeCount"))
        node->edge_count =
            read_below(loader, HEAP_MAX_COUNT - loader->heap->first_edge[loader->heap->node_count]);
    else
        return false;
    return true;
}

static void read_node_field(struct loader *loader, struct json_text key, struct node_record *node)
{
    if (read_required_field(loader, key, node))
        node->required_fields++;
    else if (json_text_is(key, "index"))
        json_read_integer(loader->reader, &node->index);
    else if (json_text_is(key, "class") && loader->heap->pruned_below_bytes)
        node->class_name = add_string(loader, read_text(loader));
    else if (json_text_is(key, "retainedSize"))
        node->retained_size = read_below(loader, MAX_SIZE_BYTES);
    else if (json_text_is(key, "distance"))
        json_read_integer(loader->reader, &node->distance);
    else if (json_text_is(key, "dominatorId"))
        node->dominator_id = read_word(loader);
    else if (json_text_is(key, "detached"))
        loader->states_are_final = json_read_bool(loader->reader, &node->detached);
    else if (json_text_is(key, "scriptId"))
        node->location.script_id = read_word(loader);
    else if (json_text_is(key, "line"))
        node->location.line = read_word(loader) - 1;
    else if (json_text_is(key, "column"))
        node->location.column = read_word(loader) - 1;
    else
        json_skip(loader->reader);
}

static void add_node(struct loader *loader, const struct node_record *record)
{
    struct heap *heap = loader->heap;
    uint32_t node = heap->node_count++;
    bool located = record->location.script_id != HEAP_NONE;
    heap->type[node] = record->type;
    heap->dom_state[node] = record->detached ? DOM_DETACHED : DOM_UNKNOWN;
    heap->name[node] = record->name;
    heap->id[node] = record->id;
    heap->self_size[node] = record->self_size;
    heap->location[node] = located ? loader_location(loader, record->location) : HEAP_NONE;
    heap->first_edge[node + 1] = heap->first_edge[node] + record->edge_count;
    if (node == 1)
        heap->raw_node_fields = record->index;
    if (record->dominator_id == record->id)
        heap->root = node;
    if (!heap->pruned_below_bytes)
        return;
    uint32_t class_name = record->class_name == HEAP_NONE ? record->name : record->class_name;
    heap->class_of[node] =
        heap_add_class(heap, heap_string(heap, class_name),
                       record->type == NODE_OBJECT ? heap->location[node] : HEAP_NONE);
    heap->retained_size[node] = record->retained_size;
    heap->pruned_distance[node] = (int32_t)record->distance;
    heap->dominator[node] = record->dominator_id; /* until decoded_finish */
}

void decoded_read_nodes(struct loader *loader)
{
    struct json_reader *reader = loader->reader;
    for (json_enter_array(reader); json_next_item(reader) && loader_reserve_nodes(loader, 1);) {
        struct node_record record = {.name = HEAP_NONE,
                                     .class_name = HEAP_NONE,
                                     .dominator_id = HEAP_NONE,
                                     .location.script_id = HEAP_NONE};
        json_enter_object(reader);
        for (struct json_text key; json_next_key(reader, &key);)
            read_node_field(loader, key, &record);
        if (record.required_fields != 5 || record.name == HEAP_NONE)
            json_reader_fail(reader, "a node lacks its id, type, name, selfSize or edgeCount");
        if (json_reader_check(reader, NULL))
            add_node(loader, &record);
    }
}

static void read_edge(struct loader *loader, struct buffer *name)
{
    struct heap *heap = loader->heap;
    uint32_t edge = heap->edge_count++;
    uint32_t from = HEAP_NONE;
    uint32_t to = HEAP_NONE;
    int type = -1;
    buffer_truncate(name, 0);
    json_enter_object(loader->reader);
    for (struct json_text key; json_next_key(loader->reader, &key);) {
        if (json_text_is(key, "fromNodeOrdinal")) {
            from = read_below(loader, heap->node_count);
        } else if (json_text_is(key, "toNodeOrdinal")) {
            to = read_below(loader, heap->node_count);
        } else if (json_text_is(key, "type")) {
            type = loader_type(loader, &heap->edge_type_names, read_text(loader));
        } else if (json_text_is(key, "name")) {
            struct json_text text = read_text(loader);
            buffer_append(name, text.data, text.size);
        } else {
            json_skip(loader->reader);
        }
    }
    if (from >= heap->node_count || to == HEAP_NONE || type < 0)
        json_reader_fail(loader->reader,
                         "an edge lacks its type, fromNodeOrdinal or toNodeOrdinal");
    else if (edge < heap->first_edge[from] || edge >= heap->first_edge[from + 1])
        json_reader_fail(loader->reader,
                         "it is inconsistent: an edge is not where edgeCount puts it");
    heap->edge_type[edge] = type;
    heap->edge_to[edge] = to;
    heap->edge_name[edge] =
        heap_edge_is_indexed(heap, edge)
            ? strtoul(buffer_text(name), NULL, 10)
            : add_string(loader, (struct json_text){buffer_text(name), name->size});
}

void decoded_read_edges(struct loader *loader)
{
    struct buffer name = {0};
    json_enter_array(loader->reader);
    while (json_next_item(loader->reader) && loader_reserve_edges(loader, 1))
        read_edge(loader, &name);
    buffer_free(&name);
}

/* Whether every chain of dominators ends at the root. `walk` is zeroed scratch space. */
static bool dominators_form_a_tree(const struct heap *heap, uint32_t *walk)
{
    walk[heap->root] = HEAP_NONE;
    for (uint32_t start = 0; start < heap->node_count; start++) {
        uint32_t node = start;
        for (; node != HEAP_NONE && !walk[node]; node = heap->dominator[node])
            walk[node] = start + 1;
        if (node == HEAP_NONE || walk[node] == start + 1)
            return false;
    }
    return heap->dominator[heap->root] == heap->root;
}

/* Otherwise pruning again could keep a node and drop its dominator. */
static bool check_retained_sizes(const struct heap *heap, struct error *err)
{
    for (uint32_t node = 0; node < heap->node_count; node++) {
        if (heap->retained_size[node] > heap->retained_size[heap->dominator[node]])
            return error_set(err, ERROR_INPUT,
                             "it is inconsistent: node %u retains more than its dominator", node);
    }
    return true;
}

bool decoded_finish(struct loader *loader)
{
    struct heap *heap = loader->heap;
    if (!heap->pruned_below_bytes)
        return true;
    struct id_index index = {0};
    uint32_t *walk = NULL;
    bool ok = id_index_build(&index, heap->id, heap->node_count, loader->err) &&
              HEAP_ALLOC(walk, heap->node_count, loader->err);
    for (uint32_t node = 0; ok && node < heap->node_count; node++)
        heap->dominator[node] = id_index_find(&index, heap->dominator[node]);
    if (ok && !dominators_form_a_tree(heap, walk))
        ok = error_set(loader->err, ERROR_INPUT,
                       "it is inconsistent: a dominatorId does not lead to the root");
    free(walk);
    id_index_free(&index);
    return ok && check_retained_sizes(heap, loader->err);
}
