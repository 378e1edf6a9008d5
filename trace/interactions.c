/* The worst interaction: its three parts, its target, and the app's functions that ran in it. */
#include <math.h>

#include "trace/analyses.h"
#include "trace/async_pairs.h"
#include "trace/sort.h"

/* Paints come a frame apart, so less of tabcap's work than this may not have delayed one. */
#define FRAME_US 16667

static double tabcap_us(const struct trace_summary *summary, double start_us, double end_us)
{
    return time_ranges_overlap(&summary->tabcap_work, (struct time_range){start_us, end_us}, NULL);
}

/* Once the main thread has handed its picture on, what it does delays nothing. */
static double main_thread_end_us(const struct async_pair *pair)
{
    const struct async_edge *begin = pair->begin;
    return begin->commit_us > 0 ? fmin(begin->at_us + begin->commit_us, pair->end_us)
                                : pair->end_us;
}

static double delay_by_tabcap_us(const struct trace_summary *summary,
                                 const struct trace_file *trace, const struct async_pair *pair)
{
    if (!trace->threads.items[pair->begin->thread].is_page_main)
        return 0;
    double delay_us = tabcap_us(summary, pair->begin->at_us, main_thread_end_us(pair));
    return delay_us >= FRAME_US ? delay_us : 0;
}

/* Our own names were asked of the last document, whose ids may be another process's. */
static const char *name_target(const struct trace_file *trace, const struct async_edge *begin)
{
    uint32_t name = string_map_get(&trace->node_names, &begin->target, sizeof begin->target);
    bool document_stayed = trace->threads.items[begin->thread].is_page_main;
    for (size_t i = VECTOR_AFTER(&trace->navigations, begin->at_us); i < trace->navigations.count;
         i++)
        document_stayed &= trace->navigations.items[i].soft;
    if (!name && document_stayed)
        name = string_map_get(&trace->node_names, &(struct dom_node){.id = begin->target.id},
                              sizeof(struct dom_node));
    return trace_file_text(trace, name);
}

/* One click is several events that a single paint answers, so their handlers count together. */
static struct interaction describe(const struct trace_summary *summary,
                                   const struct trace_file *trace, const struct async_pairs *pairs,
                                   const struct async_pair *worst)
{
    double start_us = worst->begin->at_us;
    double first_us = INFINITY, last_us = -INFINITY, longest_us = -INFINITY;
    const struct async_edge *longest = worst->begin;
    for (size_t i = 0; i < pairs->count; i++) {
        const struct async_edge *begin = pairs->items[i].begin;
        if (pairs->items[i].end_us != worst->end_us)
            continue;
        first_us = fmin(first_us, begin->at_us + begin->handlers_start_us);
        last_us = fmax(last_us, begin->at_us + begin->handlers_end_us);
        if (begin->handlers_end_us - begin->handlers_start_us > longest_us) {
            longest_us = begin->handlers_end_us - begin->handlers_start_us;
            longest = begin;
        }
    }
    last_us = fmin(last_us, worst->end_us);
    const char *target = name_target(trace, longest);
    struct interaction interaction = {
        .type = trace_file_string(trace, longest->name),
        .target = target ? target : name_target(trace, worst->begin),
        .start_us = start_us,
        .duration_us = worst->end_us - start_us - delay_by_tabcap_us(summary, trace, worst),
        .input_delay_us = first_us - start_us,
        .processing_us = last_us - first_us,
        .presentation_us = worst->end_us - last_us,
    };
    if (delay_by_tabcap_us(summary, trace, worst) > 0) {
        interaction.input_delay_us -= tabcap_us(summary, start_us, first_us);
        interaction.processing_us -= tabcap_us(summary, first_us, last_us);
        interaction.presentation_us -= tabcap_us(summary, last_us, main_thread_end_us(worst));
    }
    return interaction;
}

/* For each node of the profile, its self time within the range. The caller frees it. */
static double *time_by_node(const struct cpu_profile *profile, const struct profile_thread *thread,
                            struct time_range range)
{
    double *node_us = xalloc(profile->nodes.count * sizeof *node_us);
    const struct profile_sample *samples = thread->samples.items;
    for (size_t i = profile_thread_seek(thread, range.start_us);
         i + 1 < thread->samples.count && samples[i].at_us < range.end_us; i++)
        node_us[samples[i].node] +=
            fmin(samples[i + 1].at_us, range.end_us) - fmax(samples[i].at_us, range.start_us);
    return node_us;
}

static void add_sampled_functions(struct interaction *interaction,
                                  const struct cpu_profile *profile,
                                  const struct profile_thread *thread, struct time_range range)
{
    const struct profile_node *nodes = profile->nodes.items;
    double *node_us = time_by_node(profile, thread, range);
    struct {
        double own_us, total_us;
        uint32_t last_stack; /* so that a recursive call counts once */
    } *sums = xalloc(profile->functions.count * sizeof *sums);
    for (uint32_t leaf = 1; leaf < profile->nodes.count; leaf++) {
        if (node_us[leaf] <= 0 || nodes[leaf].responsible == PROFILE_NONE ||
            profile_function_at(profile, leaf)->frame.owner == OWNER_TABCAP)
            continue;
        sums[nodes[leaf].responsible].own_us += node_us[leaf];
        for (uint32_t at = leaf; at != PROFILE_ROOT; at = nodes[at].parent) {
            if (sums[nodes[at].function].last_stack != leaf)
                sums[nodes[at].function].total_us += node_us[leaf];
            sums[nodes[at].function].last_stack = leaf;
        }
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct profile_function *function = &profile->functions.items[i];
        if (function->frame.owner == OWNER_APP && sums[i].total_us > 0)
            VECTOR_PUSH(&interaction->functions,
                        (struct interaction_function){function->frame, function->thread,
                                                      sums[i].own_us, sums[i].total_us});
    }
    free(sums);
    free(node_us);
}

/* With no samples, a trace names only the functions that the browser called. */
static void add_called_functions(struct interaction *interaction, struct trace_file *trace,
                                 const struct thread *thread, struct time_range range)
{
    struct intern frames = {0};
    for (size_t i = 0; i < thread->spans.count; i++) {
        const struct span *span = &thread->spans.items[i];
        double overlap_us = fmin(span->start_us + span->duration_us, range.end_us) -
                            fmax(span->start_us, range.start_us);
        if (span->role != SPAN_SCRIPT || span->frame == NO_FRAME || overlap_us <= 0)
            continue;
        struct original_frame frame = span_place(trace, span);
        if (frame.owner != OWNER_APP)
            continue;
        uint32_t number = intern_add(&frames, &span->frame, sizeof span->frame);
        if (number >= interaction->functions.count)
            VECTOR_PUSH(
                &interaction->functions,
                (struct interaction_function){frame, trace_file_string(trace, thread->name)});
        interaction->functions.items[number].own_us += overlap_us;
        interaction->functions.items[number].total_us += overlap_us;
    }
    intern_free(&frames);
}

static int compare_functions(const void *left, const void *right)
{
    const struct interaction_function *a = left, *b = right;
    return a->own_us != b->own_us ? COMPARE(b->own_us, a->own_us)
                                  : COMPARE(b->total_us, a->total_us);
}

static void find_functions(struct trace_summary *summary, struct trace_file *trace,
                           const struct async_pair *worst)
{
    struct interaction *interaction = &summary->worst_interaction;
    struct time_range range = {worst->begin->at_us, main_thread_end_us(worst)};
    const struct profile_thread *sampled =
        profile_find_thread(&summary->profile, worst->begin->thread);
    if (sampled)
        add_sampled_functions(interaction, &summary->profile, sampled, range);
    else
        add_called_functions(interaction, trace, &trace->threads.items[worst->begin->thread],
                             range);
    VECTOR_SORT(&interaction->functions, compare_functions);
}

void summarize_interactions(struct trace_summary *summary, struct trace_file *trace)
{
    struct async_pairs pairs = async_pairs_find(&trace->interaction_edges);
    struct intern ids = {0};
    const struct async_pair *worst = NULL;
    double worst_us = -INFINITY;
    for (size_t i = 0; i < pairs.count; i++) {
        const struct async_pair *pair = &pairs.items[i];
        intern_add(&ids, &pair->begin->interaction_id, sizeof pair->begin->interaction_id);
        double duration_us =
            pair->end_us - pair->begin->at_us - delay_by_tabcap_us(summary, trace, pair);
        if (duration_us > worst_us) {
            worst = pair;
            worst_us = duration_us;
        }
    }
    summary->interaction_count = intern_count(&ids);
    summary->worst_interaction =
        worst ? describe(summary, trace, &pairs, worst) : (struct interaction){.duration_us = NAN};
    if (worst)
        find_functions(summary, trace, worst);
    intern_free(&ids);
    free(pairs.items);
}
