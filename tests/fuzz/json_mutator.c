/* Nearly every change of a byte breaks JSON's syntax, and so tests only the tokenizer. If an input
 * is JSON, most of its mutations change a value instead, and reach what interprets the file. */
#include "tests/fuzz/fuzz.h"

typedef VECTOR(struct place {
    cJSON *parent;
    cJSON *value;
}) places;

static void list_places(places *all, cJSON *parent)
{
    for (cJSON *value = parent->child; value; value = value->next) {
        VECTOR_PUSH(all, (struct place){parent, value});
        list_places(all, value);
    }
}

static double other_number(double number, unsigned *seed)
{
    static const double edges[] = {0,      0.5,    255,  65536,  0x1p30, 0x1p31, 0x1p32,
                                   0x1p40, 0x1p53, 9e17, 0x1p63, 1e308,  1e-308};
    int step = rand_r(seed) % 16 - 8;
    switch (rand_r(seed) % 4) {
    case 0:
        return number + step;
    case 1:
        return step + 8;
    case 2:
        return number * step;
    default:
        return (edges[rand_r(seed) % COUNT_OF(edges)] - rand_r(seed) % 3) * (step < -4 ? -1 : 1);
    }
}

static cJSON *other_string(const char *text)
{
    size_t size = strlen(text), room = size + 32;
    char *bytes = xalloc(room + 1);
    memcpy(bytes, text, size + 1);
    bytes[LLVMFuzzerMutate((uint8_t *)bytes, size, room)] = '\0';
    cJSON *value = cJSON_CreateString(bytes);
    free(bytes);
    return value;
}

static void replace(struct place place, cJSON *value)
{
    free(value->string);
    value->string = place.value->string ? xstrdup(place.value->string) : NULL;
    cJSON_ReplaceItemViaPointer(place.parent, place.value, value);
}

static void mutate_tree(cJSON *tree, unsigned *seed)
{
    places all = {0};
    list_places(&all, tree);
    if (!all.count)
        return;
    struct place place = all.items[rand_r(seed) % all.count];
    const cJSON *other = all.items[rand_r(seed) % all.count].value;
    int choice = rand_r(seed) % 8;
    if (choice == 0)
        cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.value));
    else if (choice == 1)
        cJSON_AddItemToArray(place.parent, cJSON_Duplicate(place.value, true));
    else if (choice > 3 && cJSON_IsString(place.value))
        replace(place, other_string(place.value->valuestring));
    else if (choice > 2 && cJSON_IsNumber(place.value))
        replace(place, cJSON_CreateNumber(other_number(place.value->valuedouble, seed)));
    else
        replace(place, cJSON_Duplicate(other, true));
    free(all.items);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct buffer text = {0};
    buffer_append(&text, data, size);
    cJSON *tree = size && rand_r(&seed) % 4 ? json_parse(text.data, size) : NULL;
    buffer_truncate(&text, 0);
    if (tree && tree->child) {
        mutate_tree(tree, &seed);
        json_write_tree(&text, tree);
    }
    if (text.size && text.size <= max_size)
        memcpy(data, text.data, size = text.size);
    else
        size = LLVMFuzzerMutate(data, size, max_size);
    cJSON_Delete(tree);
    buffer_free(&text);
    return size;
}
