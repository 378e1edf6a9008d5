/* A V8 heap snapshot in memory, with the sizes, classes and detachedness that Chrome DevTools
 * shows. Nothing changes a loaded heap unless it says so, so threads may share one.
 *
 *     struct heap *heap = heap_load(source, progress, err);
 *     bool ok = heap && heap_decode(heap, file, 0, progress, err) && outfile_finish(file, err);
 *     heap_free(heap);
 *
 * Questions are asked through decode.h, summary.h, retainers.h, diff.h and leaks.h. */
#pragma once

#include <stdint.h>

#include "util/infile.h"
#include "util/intern.h"
#include "util/json_reader.h"
#include "util/progress.h"

/* No node, edge, string, class or location. */
#define HEAP_NONE UINT32_MAX

/* The most nodes, edges or strings in one heap. */
#define HEAP_MAX_COUNT 4000000000u

/* A file may bring further types, which are numbered after these. */
enum heap_node_type {
    NODE_HIDDEN,
    NODE_ARRAY,
    NODE_STRING,
    NODE_OBJECT,
    NODE_CODE,
    NODE_CLOSURE,
    NODE_REGEXP,
    NODE_NUMBER,
    NODE_NATIVE,
    NODE_SYNTHETIC,
    NODE_CONCATENATED_STRING,
    NODE_SLICED_STRING,
    NODE_SYMBOL,
    NODE_BIGINT,
    NODE_OBJECT_SHAPE,
};

enum heap_edge_type {
    EDGE_CONTEXT,
    EDGE_ELEMENT,
    EDGE_PROPERTY,
    EDGE_INTERNAL,
    EDGE_HIDDEN,
    EDGE_SHORTCUT,
    EDGE_WEAK,
};

enum heap_dom_state {
    DOM_UNKNOWN,
    DOM_ATTACHED,
    DOM_DETACHED,
};

/* Where a function, or the constructor of an object, is in the script that the engine ran. */
struct heap_location {
    uint32_t script_id;
    uint32_t line;        /* from 0 */
    uint32_t column;      /* from 0, in UTF-16 units */
    uint32_t script_name; /* a string, or HEAP_NONE */
};

/* Constructors of one name at different places are different classes. */
struct heap_class {
    uint32_t name;     /* in `class_names` */
    uint32_t location; /* or HEAP_NONE */
};

/* Nodes and edges are numbers, and each of their fields is an array: most passes read few fields.
 */
struct heap {
    uint32_t node_count;
    uint32_t root;
    uint8_t *type;
    uint8_t *dom_state;
    uint32_t *name; /* a string */
    uint32_t *id;   /* stays the same in later snapshots of one isolate */
    uint32_t *location;
    uint32_t *class_of;
    uint32_t *dominator; /* the root's is the root */
    uint64_t *self_size;
    uint64_t *retained_size;
    uint32_t *first_edge; /* a node's edges end where the next node's begin */

    uint32_t edge_count;
    uint8_t *edge_type;
    uint32_t *edge_name; /* an index if heap_edge_is_indexed, otherwise a string */
    uint32_t *edge_to;

    VECTOR(char) text;            /* the strings, each followed by a NUL */
    VECTOR(size_t) string_starts; /* one more than there are strings */
    struct intern node_type_names;
    struct intern edge_type_names;
    VECTOR(struct heap_location) locations;
    struct intern class_names;
    struct intern classes;              /* the keys are struct heap_class */
    struct heap_interfaces *interfaces; /* the names that plain objects go by */

    uint32_t raw_node_fields; /* numbers for each node in V8's file */
    uint64_t extra_native_bytes;

    /* A pruned file lacks the nodes that retain less than this, so what cannot be worked out from
     * the rest is kept as the file has it. */
    uint64_t pruned_below_bytes;
    int32_t *pruned_distance;
    struct buffer pruned_summary;
};

/* Reads V8's format or the decoded form, and analyses it. It parses each piece as `source` yields
 * it and never holds the text, so the source may be a snapshot that a browser is still sending.
 * `progress` may be NULL. A snapshot that is cut short or inconsistent fails with ERROR_INPUT. */
struct heap *heap_load(struct byte_source source, const struct progress *progress,
                       struct error *err);

/* The same for a file, gzipped or not. Errors name it. */
struct heap *heap_load_file(const char *path, const struct progress *progress, struct error *err);

/* Accepts NULL. */
void heap_free(struct heap *heap);

static inline struct json_text heap_string(const struct heap *heap, uint32_t string)
{
    const size_t *starts = heap->string_starts.items + string;
    return (struct json_text){heap->text.items + starts[0], starts[1] - starts[0] - 1};
}

static inline uint32_t heap_string_count(const struct heap *heap)
{
    return heap->string_starts.count - 1;
}

static inline const char *heap_name(const struct heap *heap, uint32_t node)
{
    return heap_string(heap, heap->name[node]).data;
}

static inline bool heap_edge_is_indexed(const struct heap *heap, uint32_t edge)
{
    return heap->edge_type[edge] == EDGE_ELEMENT || heap->edge_type[edge] == EDGE_HIDDEN;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `edge` is declared */
#define HEAP_FOR_EDGES(heap, node, edge)                                                        \
    for (uint32_t edge = (heap)->first_edge[node], edge##_end = (heap)->first_edge[(node) + 1]; \
         edge < edge##_end; edge++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* "" for an indexed edge. */
const char *heap_edge_name(const struct heap *heap, uint32_t edge);

/* The target of a node's first edge of that name, or HEAP_NONE, which it also takes as `node`. */
uint32_t heap_child(const struct heap *heap, uint32_t node, const char *edge_name);

/* The name of the script that a function is in, or NULL. Takes HEAP_NONE. */
const char *heap_function_script(const struct heap *heap, uint32_t closure);

bool heap_is_string(const struct heap *heap, uint32_t node);
struct heap_class heap_class(const struct heap *heap, uint32_t class_number);
const char *heap_class_name(const struct heap *heap, uint32_t class_number);

/* A location that outlives its heap. */
struct heap_place {
    bool known;
    uint32_t script_id;
    uint32_t line;   /* from 0 */
    uint32_t column; /* from 0, in UTF-16 units */
    char *url;       /* owned; NULL if the snapshot does not name the script */
};

/* Takes HEAP_NONE. */
struct heap_place heap_place(const struct heap *heap, uint32_t location);

/* Appends ,"location":{url, scriptId, line, column}, counting from 1, if the place is known. */
void heap_place_write_json(struct buffer *out, const struct heap_place *place);

/* Appends "URL:LINE:COLUMN", counting from 1, if the script's name is known. */
void heap_place_write_text(struct buffer *out, const struct heap_place *place);
