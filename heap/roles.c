#include "heap/roles.h"

#include "heap/analysis.h"
#include "util/text.h"

struct pattern {
    const char *text;
    enum role role;
};

/* V8's own objects, after "system / ". The rest are plumbing. */
static const struct pattern engine_prefixes[] = {
    {"NativeContext", ROLE_NATIVE_CONTEXT}, {"SourceTextModule", ROLE_MODULE},
    {"ScriptContextTable", ROLE_SCRIPTS},   {"Map", ROLE_ENGINE},
    {"FunctionTemplate", ROLE_ENGINE},      {"ObjectTemplate", ROLE_ENGINE},
    {"AllocationSite", ROLE_ENGINE},        {"Feedback", ROLE_ENGINE},
};

/* Anywhere in the name of a browser object. The first match counts. */
static const struct pattern native_parts[] = {
    {"Inspector", ROLE_ENGINE},
    {"DevTools", ROLE_ENGINE},
    {"ConsoleMessage", ROLE_ENGINE},
    {"Modulator", ROLE_ENGINE},
    {"ModuleMap", ROLE_ENGINE},
    {"ModuleScript", ROLE_ENGINE},
    {"V8PerContextData", ROLE_ENGINE},
    {"UndoStack", ROLE_ENGINE},
    {"::", ROLE_PLUMBING},
    {"InternalNode", ROLE_PLUMBING},
    {"V8", ROLE_PLUMBING},
    {"Observer", ROLE_PLATFORM},
    {"Timing", ROLE_RECORD},
    {"PerformanceM", ROLE_RECORD},
    {"LayoutShift", ROLE_RECORD},
    {"ContentfulPaint", ROLE_RECORD},
    {"HistoryEntry", ROLE_RECORD},
};

static enum role role_of_native(const char *name)
{
    if (*name == '<' || text_equals(name, "Text") || text_equals(name, "Comment"))
        return ROLE_VALUE;
    for (size_t i = 0; i < COUNT_OF(native_parts); i++)
        if (strstr(name, native_parts[i].text))
            return native_parts[i].role;
    /* The engine's constants, such as null, and whatever has no name of its own. */
    return *name >= 'A' && *name <= 'Z' ? ROLE_PLATFORM : ROLE_PLUMBING;
}

static enum role role_of_name(const char *name, enum heap_node_type type)
{
    static const char system[] = "system / ";
    if (text_starts_with(name, DETACHED_PREFIX))
        name += strlen(DETACHED_PREFIX);
    if (strstr(name, " (internal cache)"))
        return ROLE_ENGINE;
    if (text_starts_with(name, system)) {
        for (size_t i = 0; i < COUNT_OF(engine_prefixes); i++)
            if (text_starts_with(name + strlen(system), engine_prefixes[i].text))
                return engine_prefixes[i].role;
        return ROLE_PLUMBING;
    }
    return type == NODE_NATIVE   ? role_of_native(name)
           : type == NODE_OBJECT ? ROLE_VALUE
                                 : ROLE_PLUMBING;
}

static enum role role_of_type(const struct heap *heap, uint32_t node)
{
    switch (heap->type[node]) {
    case NODE_CODE:
    case NODE_OBJECT_SHAPE:
        return ROLE_ENGINE;
    case NODE_SYNTHETIC:
        return ROLE_ROOT;
    case NODE_ARRAY:
        return ROLE_PLUMBING;
    case NODE_NUMBER:
        /* Small integers take no memory, yet may be listed. */
        return heap->self_size[node] ? ROLE_VALUE : ROLE_PLUMBING;
    default:
        return ROLE_VALUE;
    }
}

/* A module's body runs as a generator, which then stays with it. */
static uint32_t module_generator(const struct heap *heap, uint32_t module)
{
    HEAP_FOR_EDGES (heap, module, edge) {
        uint32_t to = heap->edge_to[edge];
        if (heap->type[to] == NODE_OBJECT && heap_child(heap, to, "function") != HEAP_NONE)
            return to;
    }
    return HEAP_NONE;
}

uint32_t module_function(const struct heap *heap, uint32_t module)
{
    return heap_child(heap, module_generator(heap, module), "function");
}

uint32_t module_scope(const struct heap *heap, uint32_t module)
{
    return heap_child(heap, module_generator(heap, module), "context");
}

bool roles_find(const struct heap *heap, uint8_t **roles, struct error *err)
{
    uint32_t *last_of_name = NULL; /* a node plus one */
    bool ok = HEAP_ALLOC(*roles, heap->node_count, err) &&
              HEAP_ALLOC(last_of_name, heap_string_count(heap), err);
    uint8_t *role = *roles;
    for (uint32_t node = 0; ok && node < heap->node_count; node++) {
        uint8_t type = heap->type[node];
        if (type != NODE_OBJECT && type != NODE_NATIVE && type != NODE_HIDDEN) {
            role[node] = role_of_type(heap, node);
            continue;
        }
        uint32_t *last = &last_of_name[heap->name[node]];
        role[node] = *last && heap->type[*last - 1] == type
                         ? role[*last - 1]
                         : role_of_name(heap_name(heap, node), type);
        *last = node + 1;
    }
    for (uint32_t node = 0; ok && node < heap->node_count; node++) {
        uint32_t generator = role[node] == ROLE_MODULE ? module_generator(heap, node) : HEAP_NONE;
        if (generator != HEAP_NONE)
            role[generator] = ROLE_PLUMBING;
    }
    free(last_of_name);
    return ok;
}
