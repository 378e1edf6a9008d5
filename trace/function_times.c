#include "trace/function_times.h"

#include <string.h>

#include "trace/profile_totals.h"

static uint32_t find_row(struct function_times *times, const struct profile_function *function)
{
    const struct original_frame *frame = &function->frame;
    char *key = xasprintf("%.*s:%d:%zu:%s%s", (int)strcspn(function->thread, " "), function->thread,
                          frame->owner == OWNER_TABCAP, strlen(frame->file), frame->file,
                          frame->function_name);
    uint32_t number = intern_add(&times->keys, key, strlen(key));
    free(key);
    if (number == times->functions.count)
        VECTOR_PUSH(&times->functions,
                    (struct timed_function){
                        .frame = {xstrdup(frame->function_name), xstrdup(frame->file)},
                        .self_ms = xalloc(times->run_count * sizeof(double)),
                        .total_ms = xalloc(times->run_count * sizeof(double)),
                    });
    struct timed_function *row = &times->functions.items[number];
    row->frame = (struct original_frame){row->frame.function_name,
                                         row->frame.file,
                                         frame->line,
                                         frame->column,
                                         frame->owner,
                                         frame->mapped};
    xstrset(&row->thread, function->thread);
    return number;
}

void function_times_add(struct function_times *times, size_t run, const struct cpu_profile *profile)
{
    /* Group 0 is for what is no function, such as idle time. The hottest come last, to give the
     * line. */
    uint32_t *group_of = xalloc(profile->functions.count * sizeof *group_of);
    for (size_t i = profile->hottest.count; i-- > 0;) {
        const struct profile_function *function =
            &profile->functions.items[profile->hottest.items[i]];
        uint32_t row = find_row(times, function);
        times->functions.items[row].self_ms[run] += function->self_us / 1000;
        group_of[profile->hottest.items[i]] = row + 1;
    }
    double *totals_us = profile_group_totals(profile, group_of, times->functions.count + 1);
    for (size_t row = 0; row < times->functions.count; row++)
        times->functions.items[row].total_ms[run] = totals_us[row + 1] / 1000;
    free(totals_us);
    free(group_of);
}

void function_times_free(struct function_times *times)
{
    for (size_t i = 0; i < times->functions.count; i++) {
        struct timed_function *row = &times->functions.items[i];
        free((char *)row->frame.function_name);
        free((char *)row->frame.file);
        free(row->thread);
        free(row->self_ms);
        free(row->total_ms);
    }
    free(times->functions.items);
    intern_free(&times->keys);
}
