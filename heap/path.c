#include "heap/path.h"

#include <ctype.h>

#include "heap/analysis.h"
#include "util/json_write.h"
#include "util/text.h"

#define MAX_BINDINGS 8
#define ARROW " → "
#define ELLIPSIS "…"

enum {
    MAX_NAME_BYTES = 60
};

struct hop {
    uint32_t node;
    uint32_t edge; /* into the node; HEAP_NONE at the start and after a gap */
};

/* Joins steps, and says a run of equal ones once. */
struct sentence {
    struct buffer *out;
    size_t start;
    struct buffer step, previous;
    bool step_has_accessor;
    bool ends_in_gap;
};

static void append_short(struct buffer *out, const char *text, size_t size)
{
    size_t kept = text_cut(text, size, MAX_NAME_BYTES);
    buffer_append(out, text, kept);
    if (kept < size)
        buffer_puts(out, ELLIPSIS);
}

static void append_quoted(struct buffer *out, struct json_text text)
{
    struct buffer cut = {0};
    append_short(&cut, text.data, text.size);
    json_write_string(out, buffer_text(&cut), cut.size);
    buffer_free(&cut);
}

static void append_labelled(struct buffer *out, const char *label, const char *name, size_t size)
{
    buffer_printf(out, "(%s%s", label, size ? " " : "");
    append_short(out, name, size);
    buffer_putc(out, ')');
}

static void append_module(struct buffer *out, const char *url)
{
    url = url ? url : "";
    const char *end = url + strcspn(url, "?#");
    const char *slash = memrchr(url, '/', end - url);
    const char *file = slash ? slash + 1 : url;
    append_labelled(out, "module", file, end - file);
}

uint32_t heap_unbound(const struct heap *heap, uint32_t node)
{
    for (int bindings = 0; bindings < MAX_BINDINGS && heap->type[node] == NODE_CLOSURE;
         bindings++) {
        uint32_t target = heap_child(heap, node, "bound_function");
        if (target == HEAP_NONE)
            break;
        node = target;
    }
    return node;
}

const char *heap_original_name(const struct heap *heap, const struct heap_namer *namer,
                               uint32_t node)
{
    node = heap_unbound(heap, node);
    const char *name = heap->type[node] == NODE_CLOSURE
                           ? heap_name(heap, node)
                           : heap_class_name(heap, heap->class_of[node]);
    if (!namer || heap->location[node] == HEAP_NONE || !text_equals(name, heap_name(heap, node)))
        return name;
    return namer->function(namer->context, &heap->locations.items[heap->location[node]], name);
}

/* A global object's name goes on with its kind and its origin, which a path does without. */
static size_t plain_length(const char *class_name)
{
    static const char *const tails[] = {" [JSGlobal", " (global*)", " / "};
    for (size_t i = 0; i < COUNT_OF(tails) && *class_name != '{'; i++) {
        const char *tail = strstr(class_name, tails[i]);
        if (tail)
            return tail - class_name;
    }
    return strlen(class_name);
}

static void append_name(struct buffer *out, const struct routes *routes, uint32_t node)
{
    const struct heap *heap = routes->heap;
    struct json_text name = heap_string(heap, heap->name[node]);
    const char *own_name = heap_original_name(heap, routes->namer, node);
    if (routes->role[node] == ROLE_MODULE) {
        append_module(out, heap_function_script(heap, module_function(heap, node)));
    } else if (routes->role[node] == ROLE_SCRIPTS) {
        buffer_puts(out, "(script)");
    } else if (node == heap->root) {
        buffer_puts(out, "(root)");
    } else if (heap->type[node] == NODE_CLOSURE) {
        append_labelled(out, "closure", own_name, strlen(own_name));
    } else if (heap->type[node] == NODE_STRING) {
        append_quoted(out, name);
    } else if (routes->role[node] == ROLE_ROOT ||
               (routes->role[node] >= ROLE_PLUMBING && name.size)) {
        append_short(out, name.data, name.size);
    } else {
        append_short(out, own_name, plain_length(own_name));
    }
}

static bool is_shown(const struct routes *routes, uint32_t node)
{
    if (routes->role[node] == ROLE_ROOT)
        return node != routes->heap->root &&
               !text_equals(heap_name(routes->heap, node), "(GC roots)");
    return routes->role[node] < ROLE_PLUMBING;
}

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || strchr("_$#", byte) || byte & 0x80;
}

static void append_property(struct buffer *out, struct json_text name)
{
    /* Where the browser caches what this getter returns. */
    if (json_text_is(name, "<symbol Window#DocumentCachedAccessor>"))
        name = (struct json_text){"document", strlen("document")};
    bool bare = name.size > 0;
    for (const char *at = name.data; *at; at++)
        bare &= is_name_byte(*at);
    buffer_putc(out, bare ? '.' : '[');
    if (bare || text_starts_with(name.data, "<symbol"))
        append_short(out, name.data, name.size);
    else
        append_quoted(out, name);
    buffer_puts(out, bare ? "" : "]");
}

/* `out` holds the name of `holder`, a function or a module that can see the variable. */
static void append_variable(struct buffer *out, const struct routes *routes, uint32_t holder,
                            struct json_text name, bool is_export)
{
    const struct heap *heap = routes->heap;
    bool in_module = routes->role[holder] == ROLE_MODULE;
    uint32_t function = in_module ? module_function(heap, holder) : holder;
    struct original_variable original = {0};
    if (routes->namer && function != HEAP_NONE && heap->type[function] == NODE_CLOSURE &&
        heap->location[function] != HEAP_NONE)
        original = routes->namer->variable(routes->namer->context,
                                           &heap->locations.items[heap->location[function]],
                                           name.data, is_export);
    /* A bundle is one module for many files. */
    if (original.name && in_module) {
        buffer_truncate(out, 0);
        append_module(out, original.file);
    }
    append_property(out, original.name ? (struct json_text){original.name, strlen(original.name)}
                                       : name);
}

/* In a hash table, the string in the slot before an edge's: its key. HEAP_NONE if there is none. */
static uint32_t key_before(const struct heap *heap, uint32_t table, uint32_t edge)
{
    if (heap->type[table] != NODE_ARRAY || edge == heap->first_edge[table])
        return HEAP_NONE;
    uint32_t key = heap->edge_to[edge - 1];
    bool adjacent = strtoul(heap_edge_name(heap, edge - 1), NULL, 10) + 1 ==
                    strtoul(heap_edge_name(heap, edge), NULL, 10);
    return adjacent && heap->type[key] == NODE_STRING ? key : HEAP_NONE;
}

/* Appends how a script would follow an edge that lies at or beyond `holder`, if it has a way. */
static bool append_accessor(struct buffer *out, const struct routes *routes, uint32_t holder,
                            uint32_t from, uint32_t edge)
{
    const struct heap *heap = routes->heap;
    uint32_t key = key_before(heap, from, edge);
    if (heap->edge_type[edge] == EDGE_CONTEXT) {
        append_variable(out, routes, holder, heap_string(heap, heap->edge_name[edge]), false);
    } else if (heap->edge_type[edge] == EDGE_PROPERTY) {
        append_property(out, heap_string(heap, heap->edge_name[edge]));
    } else if (heap->edge_type[edge] == EDGE_ELEMENT && heap->type[from] == NODE_OBJECT) {
        buffer_printf(out, "[%u]", heap->edge_name[edge]);
    } else if (heap_weak_map_pair(heap, edge)) {
        buffer_puts(out, from == holder ? " (as a WeakMap's key)" : "");
    } else if (key != HEAP_NONE && routes->role[holder] == ROLE_MODULE) {
        append_variable(out, routes, holder, heap_string(heap, heap->name[key]), true);
    } else if (key != HEAP_NONE && text_equals(heap_name(heap, holder), "Map")) {
        buffer_puts(out, ".get(");
        append_quoted(out, heap_string(heap, heap->name[key]));
        buffer_putc(out, ')');
    } else {
        return false;
    }
    return true;
}

static void say(struct sentence *sentence, const char *text, size_t size)
{
    if (sentence->out->size > sentence->start)
        buffer_puts(sentence->out, ARROW);
    buffer_append(sentence->out, text, size);
}

static void say_gap(struct sentence *sentence)
{
    if (!sentence->ends_in_gap)
        say(sentence, ELLIPSIS, strlen(ELLIPSIS));
    sentence->ends_in_gap = true;
}

static void end_step(struct sentence *sentence, bool last)
{
    struct buffer step = sentence->step;
    if (step.size == 0)
        return;
    if (!last && text_equals(step.data, sentence->previous.data)) {
        say_gap(sentence);
    } else {
        say(sentence, step.data, step.size);
        sentence->ends_in_gap = false;
    }
    sentence->step = sentence->previous;
    sentence->previous = step;
    sentence->step_has_accessor = false;
    buffer_truncate(&sentence->step, 0);
}

/* The browser links a DOM node to its siblings too, so a way through a tree is told by its ends. */
static bool is_dom_link(const struct routes *routes, struct hop hop, uint32_t from)
{
    const struct heap *heap = routes->heap;
    return hop.edge != HEAP_NONE && heap->edge_type[hop.edge] == EDGE_ELEMENT &&
           heap->type[from] == NODE_NATIVE && heap->type[hop.node] == NODE_NATIVE &&
           routes->role[hop.node] == ROLE_VALUE;
}

/* `hops` runs from the end of the route back to its start. */
static void write_hops(struct buffer *out, const struct routes *routes, const struct hop *hops,
                       size_t count)
{
    struct sentence sentence = {.out = out, .start = out->size};
    uint32_t holder = HEAP_NONE;
    for (size_t i = count; i-- > 0;) {
        if (i + 1 < count && hops[i].edge == HEAP_NONE) {
            /* A run of equal steps may be cut in the middle of one. */
            if (sentence.ends_in_gap &&
                text_starts_with(sentence.previous.data, buffer_text(&sentence.step))) {
                buffer_truncate(&sentence.step, 0);
                sentence.step_has_accessor = false;
            }
            end_step(&sentence, false);
            say_gap(&sentence);
            holder = HEAP_NONE;
        } else if (holder != HEAP_NONE && !sentence.step_has_accessor) {
            sentence.step_has_accessor =
                append_accessor(&sentence.step, routes, holder, hops[i + 1].node, hops[i].edge);
        }
        bool within_tree = i > 0 && i + 1 < count &&
                           is_dom_link(routes, hops[i], hops[i + 1].node) &&
                           is_dom_link(routes, hops[i - 1], hops[i].node);
        if (i == 0 || (is_shown(routes, hops[i].node) && !within_tree)) {
            end_step(&sentence, false);
            holder = hops[i].node;
            append_name(&sentence.step, routes, holder);
        }
    }
    end_step(&sentence, true);
    buffer_free(&sentence.step);
    buffer_free(&sentence.previous);
}

/* Stores the route from `node` back to its start, less the middle of a long one. */
static size_t trace(const struct routes *routes, uint32_t node, struct hop *hops)
{
    for (size_t count = 0;;) {
        hops[count++] = (struct hop){node, routes->edge[node]};
        uint32_t parent = routes->parent[node];
        if (parent == node)
            return count;
        if (count == ROUTE_END_NODES && routes->trunk[parent] != parent) {
            hops[count - 1].edge = HEAP_NONE;
            parent = routes->trunk[parent];
        }
        node = parent;
    }
}

void path_write(struct buffer *out, const struct routes *routes, uint32_t node)
{
    struct hop hops[2 * ROUTE_END_NODES];
    write_hops(out, routes, hops, trace(routes, node, hops));
}

void path_write_through(struct buffer *out, const struct routes *routes, uint32_t from,
                        uint32_t edge)
{
    struct hop hops[1 + 2 * ROUTE_END_NODES] = {{routes->heap->edge_to[edge], edge}};
    write_hops(out, routes, hops, 1 + trace(routes, from, hops + 1));
}
