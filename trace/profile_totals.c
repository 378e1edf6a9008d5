#include "trace/profile_totals.h"

#include <math.h>
#include <string.h>

#include "trace/sort.h"
#include "util/intern.h"

static bool is_script(const struct cpu_profile *profile, uint32_t node)
{
    const struct profile_function *function = profile_function_at(profile, node);
    return function->role == FUNCTION_CODE &&
           strcmp(function->frame.function_name, "(garbage collector)") != 0;
}

/* V8 reports "(program)" when it fails to walk the stack. Like DevTools, take a lone one between
 * two samples of the same outermost call as more of the first. */
static void mend_missed_stacks(const struct cpu_profile *profile)
{
    uint32_t *outermost = xalloc(profile->nodes.count * sizeof *outermost);
    for (uint32_t node = 1; node < profile->nodes.count; node++) {
        uint32_t parent = profile->nodes.items[node].parent;
        outermost[node] = parent == PROFILE_ROOT ? node : outermost[parent];
    }
    for (size_t t = 0; t < profile->threads.count; t++) {
        struct profile_sample *samples = profile->threads.items[t].samples.items;
        for (size_t i = 1; i + 2 < profile->threads.items[t].samples.count; i++) {
            uint32_t before = samples[i - 1].node;
            if (profile_function_at(profile, samples[i].node)->role == FUNCTION_PROGRAM &&
                is_script(profile, before) && outermost[before] == outermost[samples[i + 1].node])
                samples[i].node = before;
        }
    }
    free(outermost);
}

static void add_samples(struct cpu_profile *profile)
{
    double start_us = INFINITY, end_us = -INFINITY;
    for (size_t t = 0; t < profile->threads.count; t++) {
        const struct profile_sample *samples = profile->threads.items[t].samples.items;
        size_t last = profile->threads.items[t].samples.count - 1;
        for (size_t i = 0; i < last; i++)
            profile->nodes.items[samples[i].node].self_us +=
                samples[i + 1].at_us - samples[i].at_us;
        start_us = fmin(start_us, samples[0].at_us);
        end_us = fmax(end_us, samples[last].at_us);
    }
    profile->duration_us = fmax(end_us - start_us, 0);
}

static void link_nodes(struct cpu_profile *profile)
{
    struct profile_node *nodes = profile->nodes.items;
    for (uint32_t i = profile->nodes.count; i-- > 0;) {
        nodes[i].total_us += nodes[i].self_us;
        profile->functions.items[nodes[i].function].self_us += nodes[i].self_us;
        if (i == PROFILE_ROOT)
            break;
        struct profile_node *parent = &nodes[nodes[i].parent];
        parent->total_us += nodes[i].total_us;
        nodes[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
    const struct profile_function *functions = profile->functions.items;
    for (uint32_t i = 1; i < profile->nodes.count; i++) {
        uint32_t inherited = nodes[nodes[i].parent].responsible;
        enum code_owner owner = functions[nodes[i].function].frame.owner;
        bool takes_over = inherited == PROFILE_NONE
                              ? owner != OWNER_BROWSER
                              : owner <= functions[inherited].frame.owner || owner == OWNER_TABCAP;
        nodes[i].responsible = takes_over ? nodes[i].function : inherited;
    }
}

/* Walks the tree without recursion, counting each group's open calls. */
double *profile_group_totals(const struct cpu_profile *profile, const uint32_t *group_of,
                             size_t group_count)
{
    const struct profile_node *nodes = profile->nodes.items;
    double *totals_us = xalloc(group_count * sizeof *totals_us);
    uint32_t *open_calls = xalloc(group_count * sizeof *open_calls);
    for (uint32_t at = PROFILE_ROOT; at != PROFILE_NONE;) {
        if (open_calls[group_of[nodes[at].function]]++ == 0)
            totals_us[group_of[nodes[at].function]] += nodes[at].total_us;
        uint32_t next = nodes[at].first_child;
        for (; next == PROFILE_NONE && at != PROFILE_NONE; at = nodes[at].parent) {
            open_calls[group_of[nodes[at].function]]--;
            next = nodes[at].next_sibling;
        }
        at = next;
    }
    free(open_calls);
    return totals_us;
}

static void add_function_totals(struct cpu_profile *profile)
{
    size_t count = profile->functions.count;
    uint32_t *each_alone = xalloc(count * sizeof *each_alone);
    for (uint32_t i = 0; i < count; i++)
        each_alone[i] = i;
    double *totals_us = profile_group_totals(profile, each_alone, count);
    for (uint32_t i = 0; i < count; i++)
        profile->functions.items[i].total_us = totals_us[i];
    free(totals_us);
    free(each_alone);
}

static void find_callers(struct cpu_profile *profile)
{
    struct profile_function *functions = profile->functions.items;
    struct intern pairs = {0};
    double *pair_us = xalloc(profile->nodes.count * sizeof *pair_us);
    double *most_us = xalloc(profile->functions.count * sizeof *most_us);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        if (node->responsible == PROFILE_NONE || node->responsible == node->function ||
            functions[node->responsible].frame.owner != OWNER_APP)
            continue;
        const uint32_t key[] = {node->function, node->responsible};
        double *sum_us = &pair_us[intern_add(&pairs, key, sizeof key)];
        *sum_us += node->self_us;
        if (*sum_us > most_us[node->function]) {
            most_us[node->function] = *sum_us;
            functions[node->function].caller = node->responsible;
        }
    }
    intern_free(&pairs);
    free(pair_us);
    free(most_us);
}

static int compare_heat(const void *left, const void *right, void *context)
{
    const struct profile_function *functions = context;
    const struct profile_function *a = &functions[*(const uint32_t *)left];
    const struct profile_function *b = &functions[*(const uint32_t *)right];
    if (a->self_us != b->self_us)
        return COMPARE(b->self_us, a->self_us);
    return a->total_us != b->total_us ? COMPARE(b->total_us, a->total_us) : COMPARE(a, b);
}

static void rank_functions(struct cpu_profile *profile)
{
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        const struct profile_function *function = &profile->functions.items[i];
        if (function->role == FUNCTION_IDLE) {
            profile->idle_us += function->self_us;
        } else if (function->role != FUNCTION_CODE) {
            profile->program_us += function->self_us;
        } else if (function->total_us > 0) {
            profile->owner_us[function->frame.owner] += function->self_us;
            VECTOR_PUSH(&profile->hottest, i);
        }
    }
    if (profile->hottest.count)
        qsort_r(profile->hottest.items, profile->hottest.count, sizeof *profile->hottest.items,
                compare_heat, profile->functions.items);
}

void profile_add_up(struct cpu_profile *profile)
{
    mend_missed_stacks(profile);
    add_samples(profile);
    link_nodes(profile);
    add_function_totals(profile);
    find_callers(profile);
    rank_functions(profile);
}
