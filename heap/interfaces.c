/* Names for plain objects. Each object proposes its list of properties; the common proposals become
 * interfaces; and each object takes the longest interface that it fully has. The work is done once
 * for each shape, a distinct list of property names. */
#include "heap/analysis.h"

#include "util/json_write.h"

enum {
    MAX_NAME_UNITS = 120,
    MIN_OBJECTS = 2,
    MIN_SHARE = 1000, /* one in so many plain objects */
};

/* Symbols can give an object several properties of one name. */
struct need {
    uint32_t property;
    uint32_t times;
};

struct interface {
    uint32_t name;
    uint32_t object_count;
    uint32_t shape; /* the first that proposed it */
    uint32_t property_count;
    size_t first_need;
};

struct heap_interfaces {
    struct intern names;
    struct intern properties;
    VECTOR(struct interface) best_first;
    VECTOR(struct need) needs;
};

struct shapes {
    struct intern keys; /* arrays of strings */
    VECTOR(uint32_t) object_counts;
    uint32_t *of_object; /* for each plain object, in the order of the nodes */
    uint32_t object_count;
};

static bool is_plain(const struct heap *heap, uint32_t node)
{
    return heap->type[node] == NODE_OBJECT &&
           json_text_is(heap_string(heap, heap->name[node]), "Object");
}

static void collect_shapes(const struct heap *heap, struct shapes *shapes)
{
    VECTOR(uint32_t) names = {0};
    for (uint32_t node = 0; node < heap->node_count; node++) {
        if (!is_plain(heap, node))
            continue;
        names.count = 0;
        HEAP_FOR_EDGES (heap, node, edge)
            if (heap->edge_type[edge] == EDGE_PROPERTY &&
                !json_text_is(heap_string(heap, heap->edge_name[edge]), "__proto__"))
                VECTOR_PUSH(&names, heap->edge_name[edge]);
        uint32_t shape = intern_add(&shapes->keys, names.items, names.count * sizeof(uint32_t));
        if (shape == shapes->object_counts.count)
            VECTOR_PUSH(&shapes->object_counts, 0);
        shapes->object_counts.items[shape]++;
        shapes->of_object[shapes->object_count++] = shape;
    }
    free(names.items);
}

/* Stores a shape's property, or returns false past the last. */
static bool shape_property(const struct heap *heap, const struct shapes *shapes, uint32_t shape,
                           size_t index, struct json_text *name)
{
    size_t size;
    const char *key = intern_key(&shapes->keys, shape, &size);
    uint32_t string;
    if (index >= size / sizeof string)
        return false;
    memcpy(&string, key + index * sizeof string, sizeof string);
    *name = heap_string(heap, string);
    return true;
}

static size_t utf16_length(const char *text, size_t size)
{
    size_t units = 0;
    for (size_t i = 0; i < size; i++)
        units += ((text[i] & 0xC0) != 0x80) + ((text[i] & 0xF8) == 0xF0);
    return units;
}

/* Writes the name that a shape proposes, and returns how many properties are in it. */
static uint32_t propose(const struct heap *heap, const struct shapes *shapes, uint32_t shape,
                        struct buffer *name)
{
    buffer_truncate(name, 0);
    buffer_putc(name, '{');
    uint32_t count = 0;
    for (struct json_text property; shape_property(heap, shapes, shape, count, &property);
         count++) {
        size_t before = name->size;
        if (before > 1)
            buffer_puts(name, ", ");
        if (strpbrk(property.data, ",'\"{}"))
            json_write_string(name, property.data, property.size);
        else
            buffer_append(name, property.data, property.size);
        if (before > 1 && utf16_length(name->data, name->size) - strlen(", ") > MAX_NAME_UNITS) {
            buffer_truncate(name, before);
            break;
        }
    }
    buffer_putc(name, '}');
    return count;
}

static int compare_interfaces(const void *left, const void *right)
{
    const struct interface *a = left, *b = right;
    if (a->property_count != b->property_count)
        return a->property_count > b->property_count ? -1 : 1;
    if (a->object_count != b->object_count)
        return a->object_count > b->object_count ? -1 : 1;
    return a->shape < b->shape ? -1 : 1;
}

static void keep(const struct heap *heap, const struct shapes *shapes, struct heap_interfaces *all,
                 struct interface interface)
{
    interface.first_need = all->needs.count;
    struct json_text name;
    for (size_t i = 0;
         i < interface.property_count && shape_property(heap, shapes, interface.shape, i, &name);
         i++) {
        struct need need = {intern_add(&all->properties, name.data, name.size), 1};
        for (size_t earlier = interface.first_need; earlier < all->needs.count; earlier++)
            need.times += all->needs.items[earlier].property == need.property;
        VECTOR_PUSH(&all->needs, need);
    }
    VECTOR_PUSH(&all->best_first, interface);
}

static struct heap_interfaces *infer(const struct heap *heap, const struct shapes *shapes)
{
    struct heap_interfaces *all = xalloc(sizeof *all);
    VECTOR(struct interface) proposals = {0};
    struct buffer name = {0};
    for (uint32_t shape = 0; shape < shapes->object_counts.count; shape++) {
        uint32_t property_count = propose(heap, shapes, shape, &name);
        uint32_t number = intern_add(&all->names, name.data, name.size);
        if (number >= proposals.count)
            VECTOR_PUSH(&proposals, (struct interface){number, 0, shape, property_count, 0});
        proposals.items[number].object_count += shapes->object_counts.items[shape];
    }
    for (size_t i = 0; i < proposals.count; i++) {
        uint64_t count = proposals.items[i].object_count;
        if (proposals.items[i].property_count && count >= MIN_OBJECTS &&
            count * MIN_SHARE >= shapes->object_count)
            keep(heap, shapes, all, proposals.items[i]);
    }
    if (all->best_first.count)
        qsort(all->best_first.items, all->best_first.count, sizeof(struct interface),
              compare_interfaces);
    free(proposals.items);
    buffer_free(&name);
    return all;
}

/* Adds `step` to the tally of each of a shape's properties that some interface has. */
static void tally(const struct heap *heap, const struct shapes *shapes, uint32_t shape,
                  const struct heap_interfaces *all, uint32_t *times, int step)
{
    struct json_text name;
    for (size_t i = 0; shape_property(heap, shapes, shape, i, &name); i++) {
        uint32_t property = intern_find(&all->properties, name.data, name.size);
        if (property != INTERN_NONE)
            times[property] += step;
    }
}

static struct json_text best_name(const struct heap_interfaces *all, const uint32_t *times)
{
    for (size_t i = 0; i < all->best_first.count; i++) {
        const struct interface *interface = &all->best_first.items[i];
        const struct need *need = &all->needs.items[interface->first_need];
        const struct need *end = need + interface->property_count;
        while (need < end && times[need->property] >= need->times)
            need++;
        if (need == end) {
            struct json_text name;
            name.data = intern_key(&all->names, interface->name, &name.size);
            return name;
        }
    }
    return (struct json_text){"Object", strlen("Object")};
}

static void apply(struct heap *heap, const struct shapes *shapes, const struct heap_interfaces *all)
{
    uint32_t *times = xalloc((intern_count(&all->properties) + 1) * sizeof *times);
    struct json_text *names = xalloc((shapes->object_counts.count + 1) * sizeof *names);
    for (uint32_t shape = 0; shape < shapes->object_counts.count; shape++) {
        tally(heap, shapes, shape, all, times, 1);
        names[shape] = best_name(all, times);
        tally(heap, shapes, shape, all, times, -1);
    }
    for (uint32_t node = 0, object = 0; node < heap->node_count; node++)
        if (is_plain(heap, node))
            heap->class_of[node] =
                heap_add_class(heap, names[shapes->of_object[object++]], heap->location[node]);
    free(times);
    free(names);
}

bool heap_name_plain_objects(struct heap *heap, const struct heap *model, struct error *err)
{
    struct shapes shapes = {0};
    if (!HEAP_ALLOC(shapes.of_object, heap->node_count, err))
        return false;
    collect_shapes(heap, &shapes);
    if (!heap->interfaces)
        heap->interfaces = infer(heap, &shapes);
    apply(heap, &shapes, model->interfaces);
    intern_free(&shapes.keys);
    free(shapes.object_counts.items);
    free(shapes.of_object);
    return true;
}

void heap_interfaces_free(struct heap_interfaces *interfaces)
{
    if (!interfaces)
        return;
    intern_free(&interfaces->names);
    intern_free(&interfaces->properties);
    free(interfaces->best_first.items);
    free(interfaces->needs.items);
    free(interfaces);
}
