#include <math.h>

#include "trace/analyses.h"
#include "trace/sort.h"

struct pair {
    const struct async_edge *begin;
    double end_us;
};

struct pairs {
    struct pair *items;
    size_t count, capacity;
};

static int compare_edges(const void *left, const void *right)
{
    const struct async_edge *a = left, *b = right;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    return a->at_us != b->at_us ? COMPARE(a->at_us, b->at_us) : COMPARE(a->order, b->order);
}

/* Ids recur, so an end belongs to the latest open begin with its key. */
static struct pairs pair_edges(struct async_edges *edges)
{
    VECTOR_SORT(edges, compare_edges);
    struct pairs pairs = {0};
    VECTOR(const struct async_edge *) open = {0};
    for (size_t i = 0; i < edges->count; i++) {
        const struct async_edge *edge = &edges->items[i];
        if (open.count && open.items[0]->key != edge->key)
            open.count = 0;
        if (edge->is_begin)
            VECTOR_PUSH(&open, edge);
        else if (open.count)
            VECTOR_PUSH(&pairs, (struct pair){open.items[--open.count], edge->at_us});
    }
    free(open.items);
    return pairs;
}

static double duration_us(const struct pair *pair)
{
    return pair->end_us - pair->begin->at_us;
}

/* One click is several events that a single paint answers, so their handlers count together. */
static struct interaction describe(const struct trace_file *trace, const struct pairs *pairs,
                                   const struct pair *worst)
{
    double start_us = worst->begin->at_us;
    double first_us = INFINITY, last_us = -INFINITY, longest_us = -INFINITY;
    uint32_t type = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const struct async_edge *begin = pairs->items[i].begin;
        if (pairs->items[i].end_us != worst->end_us)
            continue;
        first_us = fmin(first_us, begin->at_us + begin->handlers_start_us);
        last_us = fmax(last_us, begin->at_us + begin->handlers_end_us);
        if (begin->handlers_end_us - begin->handlers_start_us > longest_us) {
            longest_us = begin->handlers_end_us - begin->handlers_start_us;
            type = begin->name;
        }
    }
    last_us = fmin(last_us, worst->end_us);
    return (struct interaction){
        .type = trace_file_string(trace, type),
        .start_us = start_us,
        .duration_us = duration_us(worst),
        .input_delay_us = first_us - start_us,
        .processing_us = last_us - first_us,
        .presentation_us = worst->end_us - last_us,
    };
}

static void summarize_interactions(struct trace_summary *summary, struct trace_file *trace)
{
    struct pairs pairs = pair_edges(&trace->interaction_edges);
    struct intern ids = {0};
    const struct pair *worst = NULL;
    for (size_t i = 0; i < pairs.count; i++) {
        const struct pair *pair = &pairs.items[i];
        intern_add(&ids, &pair->begin->interaction_id, sizeof pair->begin->interaction_id);
        if (!worst || duration_us(pair) > duration_us(worst))
            worst = pair;
    }
    summary->interaction_count = intern_count(&ids);
    summary->worst_interaction =
        worst ? describe(trace, &pairs, worst) : (struct interaction){.duration_us = NAN};
    intern_free(&ids);
    free(pairs.items);
}

static int compare_timings(const void *left, const void *right)
{
    const struct user_timing *a = left, *b = right;
    return a->duration_us != b->duration_us ? COMPARE(b->duration_us, a->duration_us)
                                            : COMPARE(a->start_us, b->start_us);
}

static void summarize_user_timing(struct trace_summary *summary, struct trace_file *trace)
{
    for (size_t i = 0; i < trace->marks.count; i++) {
        const struct mark *mark = &trace->marks.items[i];
        if (trace->threads.items[mark->thread].in_page)
            VECTOR_PUSH(&summary->marks,
                        (struct user_timing){trace_file_string(trace, mark->name), mark->at_us, 0});
    }
    struct pairs pairs = pair_edges(&trace->measure_edges);
    for (size_t i = 0; i < pairs.count; i++) {
        const struct async_edge *begin = pairs.items[i].begin;
        if (trace->threads.items[begin->thread].in_page)
            VECTOR_PUSH(&summary->measures,
                        (struct user_timing){trace_file_string(trace, begin->name), begin->at_us,
                                             duration_us(&pairs.items[i])});
    }
    free(pairs.items);
    VECTOR_SORT(&summary->marks, compare_timings);
    VECTOR_SORT(&summary->measures, compare_timings);
}

void summarize_timings(struct trace_summary *summary, struct trace_file *trace)
{
    summarize_interactions(summary, trace);
    summarize_user_timing(summary, trace);
}
