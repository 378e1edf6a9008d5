/* Tells the two formats apart, reads their sections, and runs the analysis. */
#include "heap/loader.h"
#include "util/files.h"

enum {
    MAX_SECTIONS = 5
};

/* The first section marks the format, and each is read after those before it. */
struct format {
    struct section {
        const char *key;
        void (*read)(struct loader *loader);
        bool optional;
    } sections[MAX_SECTIONS];
    bool (*finish)(struct loader *loader);
};

static const struct format formats[] = {
    {{{"snapshot", raw_read_header, false},
      {"nodes", raw_read_nodes, false},
      {"edges", raw_read_edges, false},
      {"locations", raw_read_locations, true},
      {"strings", raw_read_strings, false}},
     raw_finish},
    {{{"schemaVersion", decoded_read_version, false},
      {"summary", decoded_read_summary, false},
      {"scripts", decoded_read_scripts, true},
      {"nodes", decoded_read_nodes, false},
      {"edges", decoded_read_edges, false}},
     decoded_finish},
};

/* Sections are read as they come. One that comes too early, as after sorting the keys, waits here
 * as text. */
struct document {
    const struct format *format;
    bool read[MAX_SECTIONS];
    struct intern early_keys;
    VECTOR(struct buffer) early_texts;
    const char *other_kind;
};

static int find_section(const struct format *format, struct json_text key)
{
    for (int i = 0; i < MAX_SECTIONS; i++)
        if (json_text_is(key, format->sections[i].key))
            return i;
    return -1;
}

static bool is_due(const struct document *document, int section)
{
    for (int i = 0; i < section; i++)
        if (!document->read[i] && !document->format->sections[i].optional)
            return false;
    return !document->read[section];
}

static void read_early_sections(struct loader *loader, struct document *document)
{
    struct json_reader *outer = loader->reader;
    for (int i = 0; i < MAX_SECTIONS; i++) {
        const struct section *section = &document->format->sections[i];
        uint32_t early = intern_find(&document->early_keys, section->key, strlen(section->key));
        if (early >= document->early_texts.count || !is_due(document, i))
            continue;
        struct buffer *text = &document->early_texts.items[early];
        loader->reader = json_reader_from_memory(text->data, text->size);
        section->read(loader);
        document->read[i] = json_reader_check(loader->reader, loader->err);
        if (!document->read[i])
            json_reader_fail(outer, "\"%s\" is malformed", section->key);
        json_reader_free(loader->reader);
        loader->reader = outer;
        buffer_free(text);
        if (!document->read[i])
            return;
    }
}

static const char *other_kind(struct json_text key)
{
    if (json_text_is(key, "traceEvents"))
        return "a trace (see \"tabcap trace\")";
    if (json_text_is(key, "timeDeltas") || json_text_is(key, "startTime"))
        return "a CPU profile (see \"tabcap profile\")";
    return json_text_is(key, "log") ? "a HAR file (see \"tabcap har\")" : NULL;
}

static void read_member(struct loader *loader, struct document *document, struct json_text key)
{
    bool wanted = false;
    for (size_t i = 0; i < COUNT_OF(formats) && !document->format; i++) {
        int section = find_section(&formats[i], key);
        wanted |= section >= 0;
        if (section == 0)
            document->format = &formats[i];
    }
    int section = document->format ? find_section(document->format, key) : -1;
    if (document->format)
        wanted = section >= 0;
    else
        document->other_kind = other_kind(key);

    if (section >= 0 && is_due(document, section)) {
        document->format->sections[section].read(loader);
        document->read[section] = true;
        if (json_reader_check(loader->reader, NULL))
            read_early_sections(loader, document);
    } else if (wanted) {
        if (intern_add(&document->early_keys, key.data, key.size) < document->early_texts.count ||
            (section >= 0 && document->read[section]))
            json_reader_fail(loader->reader, "\"%s\" comes twice", key.data);
        VECTOR_PUSH(&document->early_texts, (struct buffer){0});
        json_read_raw(loader->reader,
                      &document->early_texts.items[document->early_texts.count - 1]);
    } else if (!document->other_kind) {
        json_skip(loader->reader);
    }
}

/* After this, no sum of sizes overflows, or is too large to be read back from the decoded form. */
static bool check_total_size(const struct heap *heap, struct error *err)
{
    uint64_t total = heap->extra_native_bytes;
    for (uint32_t node = 0; node < heap->node_count && total < MAX_SIZE_BYTES; node++)
        total += heap->self_size[node];
    return total < MAX_SIZE_BYTES ||
           error_set(err, ERROR_INPUT, "it is inconsistent: its sizes add up to petabytes");
}

/* After this, every number in the graph can be used as an index. */
static bool check_graph(const struct heap *heap, struct error *err)
{
    if (heap->node_count == 0)
        return error_set(err, ERROR_INPUT, "it has no nodes");
    if (heap->first_edge[heap->node_count] != heap->edge_count)
        return error_set(err, ERROR_INPUT, "it is inconsistent: its nodes claim %u edges, of %u",
                         heap->first_edge[heap->node_count], heap->edge_count);
    uint32_t string_count = heap_string_count(heap);
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (heap->name[node] >= string_count)
            return error_set(err, ERROR_INPUT, "it is inconsistent: node %u names string %u, of %u",
                             node, heap->name[node], string_count);
    for (uint32_t edge = 0; edge < heap->edge_count; edge++)
        if (heap->edge_name[edge] >= string_count && !heap_edge_is_indexed(heap, edge))
            return error_set(err, ERROR_INPUT, "it is inconsistent: edge %u names string %u, of %u",
                             edge, heap->edge_name[edge], string_count);
    return check_total_size(heap, err);
}

static bool read_document(struct loader *loader, struct document *document)
{
    struct json_reader *reader = loader->reader;
    if (json_peek(reader) == JSON_KIND_ARRAY)
        return error_set(loader->err, ERROR_INPUT,
                         "not a heap snapshot: it is a JSON array, perhaps a trace");
    if (!json_enter_object(reader)) {
        struct error cause = {0};
        json_reader_check(reader, &cause);
        if (cause.code == ERROR_INPUT)
            error_prefix(&cause, "not a heap snapshot");
        return error_forward(loader->err, &cause);
    }
    for (struct json_text key; !document->other_kind && json_next_key(reader, &key);)
        read_member(loader, document, key);
    if (document->other_kind)
        return error_set(loader->err, ERROR_INPUT, "not a heap snapshot, but %s",
                         document->other_kind);
    if (!json_reader_finish(reader, loader->err))
        return false;
    if (!document->format)
        return error_set(loader->err, ERROR_INPUT, "not a heap snapshot: it has no \"snapshot\"");
    for (int i = 0; i < MAX_SECTIONS; i++)
        if (!document->read[i] && !document->format->sections[i].optional)
            return error_set(loader->err, ERROR_INPUT,
                             "not a whole heap snapshot: it has no \"%s\"",
                             document->format->sections[i].key);
    return check_graph(loader->heap, loader->err) && document->format->finish(loader);
}

static bool analyse(struct loader *loader, const struct progress *progress)
{
    struct heap *heap = loader->heap;
    struct error *err = loader->err;
    const char *stage = "analysing the heap";
    return progress_step(progress, stage, 0, err) &&
           (loader->states_are_final || heap_spread_dom_states(heap, err)) &&
           heap_transfer_sizes(heap, err) && progress_step(progress, stage, 0.1, err) &&
           heap_measure_retention(heap, err) && progress_step(progress, stage, 0.8, err) &&
           heap_classify(heap, err) && heap_name_plain_objects(heap, heap, err);
}

struct heap *heap_load(struct byte_source source, const struct progress *progress,
                       struct error *err)
{
    struct loader loader = {.heap = heap_new(), .reader = json_reader_new(source), .err = err};
    struct document document = {0};
    json_reader_watch(loader.reader, progress, "reading the heap");
    bool loaded = read_document(&loader, &document) && loader_name_scripts(&loader);

    for (size_t i = 0; i < document.early_texts.count; i++)
        buffer_free(&document.early_texts.items[i]);
    free(document.early_texts.items);
    intern_free(&document.early_keys);
    json_reader_free(loader.reader);
    intern_free(&loader.location_keys);
    intern_free(&loader.script_ids);
    intern_free(&loader.names);
    free(loader.scripts.items);

    if (loaded && (loader.heap->pruned_below_bytes || analyse(&loader, progress)))
        return loader.heap;
    heap_free(loader.heap);
    return NULL;
}

struct heap *heap_load_file(const char *path, const struct progress *progress, struct error *err)
{
    struct infile *file = infile_open(path, err);
    if (!file)
        return NULL;
    struct heap *heap = heap_load(infile_source(file), progress, err);
    infile_free(file);
    if (!heap)
        error_prefix(err, "%s", files_input_name(path));
    return heap;
}
