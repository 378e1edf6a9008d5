#include "trace/profile_diff.h"

#include <string.h>

#include "trace/sort.h"
#include "util/intern.h"

static struct function_change *change_of(struct function_changes *changes, struct intern *keys,
                                         const struct original_frame *frame)
{
    char *key = xasprintf("%zu:%s%s", strlen(frame->file), frame->file, frame->function_name);
    uint32_t number = intern_add(keys, key, strlen(key));
    free(key);
    if (number == changes->count)
        VECTOR_PUSH(changes, (struct function_change){.frame = *frame});
    return &changes->items[number];
}

static int compare_growth(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;
    int order = COMPARE(b->after_us - b->before_us, a->after_us - a->before_us);
    return order ? order : strcmp(a->frame.function_name, b->frame.function_name);
}

struct function_changes profile_diff(const struct cpu_profile *before,
                                     const struct cpu_profile *after)
{
    struct function_changes changes = {0};
    struct intern keys = {0};
    for (size_t i = 0; i < after->hottest.count; i++) {
        const struct profile_function *function = &after->functions.items[after->hottest.items[i]];
        change_of(&changes, &keys, &function->frame)->after_us += function->self_us;
    }
    for (size_t i = 0; i < before->hottest.count; i++) {
        const struct profile_function *function =
            &before->functions.items[before->hottest.items[i]];
        change_of(&changes, &keys, &function->frame)->before_us += function->self_us;
    }
    intern_free(&keys);
    VECTOR_SORT(&changes, compare_growth);
    return changes;
}
