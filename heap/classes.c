#include "heap/analysis.h"

#include "heap/loader.h"
#include "util/text.h"

struct heap_class heap_class(const struct heap *heap, uint32_t class_number)
{
    struct heap_class key;
    memcpy(&key, intern_key(&heap->classes, class_number, NULL), sizeof key);
    return key;
}

const char *heap_class_name(const struct heap *heap, uint32_t class_number)
{
    return intern_key(&heap->class_names, heap_class(heap, class_number).name, NULL);
}

uint32_t heap_add_class(struct heap *heap, struct json_text name, uint32_t location)
{
    struct heap_class key = {intern_add(&heap->class_names, name.data, name.size), location};
    return intern_add(&heap->classes, &key, sizeof key);
}

static uint32_t class_of_type(struct heap *heap, uint8_t type)
{
    char *name = type == NODE_HIDDEN    ? xstrdup("(system)")
                 : type == NODE_CODE    ? xstrdup("(compiled code)")
                 : type == NODE_CLOSURE ? xstrdup("Function")
                 : type == NODE_REGEXP
                     ? xstrdup("RegExp")
                     : xasprintf("(%s)", intern_key(&heap->node_type_names, type, NULL));
    uint32_t class_number = heap_add_class(heap, (struct json_text){name, strlen(name)}, HEAP_NONE);
    free(name);
    return class_number;
}

/* An element's name has its attributes, and its class does not. */
static uint32_t class_of_name(struct heap *heap, struct json_text name, uint32_t location)
{
    const char *tag =
        name.data + (text_starts_with(name.data, DETACHED_PREFIX) ? strlen(DETACHED_PREFIX) : 0);
    const char *space = *tag == '<' ? strchr(tag, ' ') : NULL;
    if (!space)
        return heap_add_class(heap, name, location);
    char *bare = xasprintf("%.*s>", (int)(space - name.data), name.data);
    uint32_t class_number = heap_add_class(heap, (struct json_text){bare, strlen(bare)}, location);
    free(bare);
    return class_number;
}

bool heap_classify(struct heap *heap, struct error *err)
{
    /* The last node of each type and of each name, plus one: the next is usually of its class. */
    uint32_t last_of_type[MAX_TYPES] = {0};
    uint32_t *last_of_name;
    if (!HEAP_ALLOC(last_of_name, heap_string_count(heap), err))
        return false;
    for (uint32_t node = 0; node < heap->node_count; node++) {
        uint8_t type = heap->type[node];
        bool named = type == NODE_OBJECT || type == NODE_NATIVE;
        uint32_t *last = named ? &last_of_name[heap->name[node]] : &last_of_type[type];
        uint32_t like = *last - 1;
        if (*last && heap->type[like] == type &&
            (type != NODE_OBJECT || heap->location[like] == heap->location[node]))
            heap->class_of[node] = heap->class_of[like];
        else if (named)
            heap->class_of[node] =
                class_of_name(heap, heap_string(heap, heap->name[node]),
                              type == NODE_OBJECT ? heap->location[node] : HEAP_NONE);
        else
            heap->class_of[node] = class_of_type(heap, type);
        *last = node + 1;
    }
    free(last_of_name);
    return true;
}
