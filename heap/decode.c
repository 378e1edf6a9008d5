/* The output can run to gigabytes, so its lines are put together by hand from parts that are
 * escaped once. */
#include "heap/decode.h"

#include "heap/analysis.h"
#include "heap/summary.h"
#include "heap/write_behind.h"
#include "util/json_write.h"

enum {
    FLUSH_BYTES = 2 << 20,
    LINE_BYTES = 512, /* the most that a line has besides its strings */
    RAW_EDGE_FIELDS = 3,
};

/* Strings, quoted and escaped. */
struct quotations {
    struct buffer text;
    size_t *starts;
};

struct decoder {
    const struct heap *heap;
    struct write_behind writer;
    const struct progress *progress;
    struct buffer out;
    int32_t *distance;
    uint32_t *ordinal; /* in the output; HEAP_NONE for a node that is pruned */
    uint32_t node_count, edge_count;
    size_t lines_written;
    struct quotations strings, class_names, node_types, edge_types;
};

#define PUT(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

static inline char *put_number(char *at, uint64_t value)
{
    static const char pairs[] =
        "00010203040506070809101112131415161718192021222324252627282930313233"
        "34353637383940414243444546474849505152535455565758596061626364656667"
        "6869707172737475767778798081828384858687888990919293949596979899";
    size_t length = 1;
    for (uint64_t bound = 10; length < 20 && value >= bound; bound *= 10)
        length++;
    char *digit = at + length;
    for (; value >= 10; value /= 100)
        memcpy(digit -= 2, pairs + value % 100 * 2, 2);
    if (digit > at)
        *at = (char)('0' + value);
    return at + length;
}

static struct json_text quotation(const struct quotations *all, uint32_t number)
{
    return (struct json_text){all->text.data + all->starts[number],
                              all->starts[number + 1] - all->starts[number]};
}

static char *put_text(char *at, struct json_text text)
{
    return mempcpy(at, text.data, text.size);
}

/* Quotes a table's keys, or the heap's strings for NULL. */
static bool quote_all(struct quotations *all, const struct heap *heap, const struct intern *table,
                      struct error *err)
{
    uint32_t count = table ? intern_count(table) : heap_string_count(heap);
    if (!HEAP_ALLOC(all->starts, count, err))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        struct json_text text;
        if (table)
            text.data = intern_key(table, i, &text.size);
        else
            text = heap_string(heap, i);
        json_write_string(&all->text, text.data, text.size);
        all->starts[i + 1] = all->text.size;
    }
    return true;
}

static uint32_t count_kept_edges(const struct decoder *decoder, uint32_t node)
{
    uint32_t count = 0;
    HEAP_FOR_EDGES (decoder->heap, node, edge)
        count += decoder->ordinal[decoder->heap->edge_to[edge]] != HEAP_NONE;
    return count;
}

static void choose_nodes(struct decoder *decoder, uint64_t min_retained_bytes)
{
    const struct heap *heap = decoder->heap;
    for (uint32_t node = 0; node < heap->node_count; node++) {
        bool kept = heap->retained_size[node] >= min_retained_bytes || node == heap->root;
        decoder->ordinal[node] = kept ? decoder->node_count++ : HEAP_NONE;
    }
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (decoder->ordinal[node] != HEAP_NONE)
            decoder->edge_count += count_kept_edges(decoder, node);
}

static void write_scripts(struct decoder *decoder)
{
    const struct heap *heap = decoder->heap;
    struct buffer *out = &decoder->out;
    struct intern seen = {0};
    for (uint32_t node = 0; node < heap->node_count; node++) {
        if (heap->location[node] == HEAP_NONE || decoder->ordinal[node] == HEAP_NONE)
            continue;
        struct heap_location at = heap->locations.items[heap->location[node]];
        uint32_t count = intern_count(&seen);
        if (at.script_name == HEAP_NONE ||
            intern_add(&seen, &at.script_id, sizeof at.script_id) < count)
            continue;
        json_write_separator(out);
        json_write(out, "{scriptId:%u,url:%s}", at.script_id,
                   heap_string(heap, at.script_name).data);
    }
    intern_free(&seen);
}

static bool write_head(struct decoder *decoder, uint64_t min_retained_bytes, struct error *err)
{
    struct buffer *out = &decoder->out;
    json_write(out, "{summary:{pruned:");
    if (min_retained_bytes)
        json_write(out, "{minRetainedSize:%zu,nodeCount:%u,edgeCount:%u}",
                   (size_t)min_retained_bytes, decoder->node_count, decoder->edge_count);
    else
        buffer_puts(out, "null");
    if (!heap_summarize_for_file(decoder->heap, out, err))
        return false;
    buffer_printf(out, "},\n\"schemaVersion\":%d,\n\"scripts\":[", HEAP_SCHEMA_VERSION);
    write_scripts(decoder);
    buffer_puts(out, "],\n");
    return true;
}

/* Starts a line, with room for `string_bytes` besides the usual. */
static char *begin_line(struct decoder *decoder, uint32_t number, size_t string_bytes)
{
    char *at = buffer_reserve(&decoder->out, LINE_BYTES + string_bytes);
    return number ? PUT(at, ",\n{\"index\":") : PUT(at, "\n{\"index\":");
}

static bool end_line(struct decoder *decoder, char *at, struct error *err)
{
    *at++ = '}';
    buffer_commit(&decoder->out, at - decoder->out.data - decoder->out.size);
    decoder->lines_written++;
    if (decoder->out.size < FLUSH_BYTES)
        return true;
    double fraction =
        (double)decoder->lines_written / ((double)decoder->node_count + decoder->edge_count);
    return write_behind_send(&decoder->writer, &decoder->out, err) &&
           progress_step(decoder->progress, "writing the heap", fraction, err);
}

static bool write_node(struct decoder *decoder, uint32_t node, struct error *err)
{
    const struct heap *heap = decoder->heap;
    uint32_t ordinal = decoder->ordinal[node];
    int64_t distance = decoder->distance[node];
    struct json_text type = quotation(&decoder->node_types, heap->type[node]);
    struct json_text name = quotation(&decoder->strings, heap->name[node]);
    struct json_text class_name =
        quotation(&decoder->class_names, heap_class(heap, heap->class_of[node]).name);
    char *at = begin_line(decoder, ordinal, type.size + name.size + class_name.size);
    at = put_number(at, (uint64_t)ordinal * heap->raw_node_fields);
    at = put_number(PUT(at, ",\"ordinal\":"), ordinal);
    at = put_number(PUT(at, ",\"id\":"), heap->id[node]);
    at = put_text(PUT(at, ",\"type\":"), type);
    at = put_text(PUT(at, ",\"name\":"), name);
    at = put_text(PUT(at, ",\"class\":"), class_name);
    at = put_number(PUT(at, ",\"selfSize\":"), heap->self_size[node]);
    at = put_number(PUT(at, ",\"retainedSize\":"), heap->retained_size[node]);
    at = put_number(PUT(at, ",\"edgeCount\":"), count_kept_edges(decoder, node));
    at = PUT(at, ",\"distance\":");
    at = distance < 0 ? put_number(PUT(at, "-"), -distance) : put_number(at, distance);
    at = put_number(PUT(at, ",\"dominatorId\":"), heap->id[heap->dominator[node]]);
    at = PUT(at, ",\"detached\":");
    at = heap->dom_state[node] == DOM_DETACHED ? PUT(at, "true") : PUT(at, "false");
    if (heap->location[node] != HEAP_NONE) {
        struct heap_location location = heap->locations.items[heap->location[node]];
        at = put_number(PUT(at, ",\"scriptId\":"), location.script_id);
        at = put_number(PUT(at, ",\"line\":"), location.line + 1);
        at = put_number(PUT(at, ",\"column\":"), location.column + 1);
    }
    return end_line(decoder, at, err);
}

static bool write_edges(struct decoder *decoder, uint32_t node, uint32_t *written,
                        struct error *err)
{
    const struct heap *heap = decoder->heap;
    char from[LINE_BYTES / 4];
    char *end = put_number(PUT(from, ",\"fromNodeIndex\":"),
                           (uint64_t)decoder->ordinal[node] * heap->raw_node_fields);
    end = put_number(PUT(end, ",\"fromNodeOrdinal\":"), decoder->ordinal[node]);
    end = put_number(PUT(end, ",\"fromId\":"), heap->id[node]);

    HEAP_FOR_EDGES (heap, node, edge) {
        uint32_t to = heap->edge_to[edge];
        if (decoder->ordinal[to] == HEAP_NONE)
            continue;
        bool indexed = heap_edge_is_indexed(heap, edge);
        struct json_text type = quotation(&decoder->edge_types, heap->edge_type[edge]);
        struct json_text name = indexed ? (struct json_text){"", 0}
                                        : quotation(&decoder->strings, heap->edge_name[edge]);
        char *at = begin_line(decoder, *written, type.size + name.size);
        at = put_number(at, (uint64_t)(*written)++ * RAW_EDGE_FIELDS);
        at = mempcpy(at, from, end - from);
        at = put_number(PUT(at, ",\"toNodeIndex\":"),
                        (uint64_t)decoder->ordinal[to] * heap->raw_node_fields);
        at = put_number(PUT(at, ",\"toNodeOrdinal\":"), decoder->ordinal[to]);
        at = put_number(PUT(at, ",\"toId\":"), heap->id[to]);
        at = put_text(PUT(at, ",\"type\":"), type);
        at = PUT(at, ",\"name\":");
        at = indexed ? PUT(put_number(PUT(at, "\""), heap->edge_name[edge]), "\"")
                     : put_text(at, name);
        if (!end_line(decoder, at, err))
            return false;
    }
    return true;
}

static bool write_graph(struct decoder *decoder, struct error *err)
{
    const struct heap *heap = decoder->heap;
    buffer_puts(&decoder->out, "\"nodes\":[");
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (decoder->ordinal[node] != HEAP_NONE && !write_node(decoder, node, err))
            return false;
    buffer_puts(&decoder->out, "\n],\n\"edges\":[");
    for (uint32_t node = 0, written = 0; node < heap->node_count; node++)
        if (decoder->ordinal[node] != HEAP_NONE && !write_edges(decoder, node, &written, err))
            return false;
    buffer_puts(&decoder->out, "\n]}\n");
    return write_behind_send(&decoder->writer, &decoder->out, err);
}

bool heap_decode(const struct heap *heap, struct outfile *file, uint64_t min_retained_bytes,
                 const struct progress *progress, struct error *err)
{
    if (min_retained_bytes < heap->pruned_below_bytes)
        min_retained_bytes = heap->pruned_below_bytes;
    struct decoder decoder = {.heap = heap, .progress = progress};
    bool ok = HEAP_ALLOC(decoder.ordinal, heap->node_count, err);
    if (ok)
        choose_nodes(&decoder, min_retained_bytes);
    ok = ok && write_head(&decoder, min_retained_bytes, err) &&
         heap_measure_distances(heap, &decoder.distance, err) &&
         quote_all(&decoder.strings, heap, NULL, err) &&
         quote_all(&decoder.class_names, heap, &heap->class_names, err) &&
         quote_all(&decoder.node_types, heap, &heap->node_type_names, err) &&
         quote_all(&decoder.edge_types, heap, &heap->edge_type_names, err);
    if (ok) {
        write_behind_start(&decoder.writer, file);
        ok = write_graph(&decoder, err);
        ok = write_behind_end(&decoder.writer, err) && ok;
    }

    struct quotations *tables[] = {&decoder.strings, &decoder.class_names, &decoder.node_types,
                                   &decoder.edge_types};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        buffer_free(&tables[i]->text);
        free(tables[i]->starts);
    }
    buffer_free(&decoder.out);
    free(decoder.distance);
    free(decoder.ordinal);
    return ok;
}
