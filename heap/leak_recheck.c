/* Tells a cache that was still filling from a leak, by measuring both again much later. */
#include "heap/leak_history.h"

#include <math.h>

/* A leak keeps its pace, give or take what else shares its class. */
#define LEAST_SHARE_OF_PACE 0.25

static const struct trend *trend_of(const struct history *history, struct leak_gauge gauge)
{
    if (gauge.kind == GAUGE_KIND)
        return &history->kind_counts.items[gauge.subject];
    if (gauge.kind == GAUGE_GROUP)
        return &history->group_counts.items[gauge.subject];
    if (gauge.kind == GAUGE_SLOT)
        return history->slots.items[gauge.subject].node == HEAP_NONE
                   ? NULL
                   : &history->slots.items[gauge.subject].size;
    uint32_t node = id_index_find(&history->index, gauge.subject);
    if (node == HEAP_NONE)
        return NULL;
    const struct life *life = &history->lives[node];
    return gauge.kind == GAUGE_HOLDINGS  ? &life->holdings
           : gauge.kind == GAUGE_ENTRIES ? &life->entries
                                         : &life->capacity;
}

/* NaN where it cannot be measured, which no comparison takes for a cache. */
static void read_gauge(const struct history *history, const struct collection_lengths *lengths,
                       struct leak_gauge gauge, double *first, double *latest)
{
    *first = *latest = NAN;
    if (gauge.kind == GAUGE_LENGTH) {
        const struct collection_length *length = collection_lengths_find(lengths, gauge.subject);
        if (length) {
            *first = length->first;
            *latest = length->latest;
        }
    } else if (trend_of(history, gauge) &&
               (!history->ids_changed || gauge.kind == GAUGE_KIND || gauge.kind == GAUGE_GROUP)) {
        *first = trend_of(history, gauge)->first;
        *latest = trend_of(history, gauge)->latest;
    }
}

void leak_note_pace(const struct history *history, const struct collection_lengths *lengths,
                    struct leaks *leaks)
{
    for (size_t i = 0; i < leaks->found.count; i++) {
        struct leak_gauge *gauge = &leaks->found.items[i].gauge;
        double first;
        read_gauge(history, lengths, *gauge, &first, &gauge->at_verdict);
        gauge->pace = (gauge->at_verdict - first) / history->snapshot;
        gauge->last_reading = NAN;
    }
}

void leak_set_caches_aside(const struct history *history, const struct collection_lengths *lengths,
                           int repetitions, struct leaks *leaks)
{
    leaks->extra_repetitions += repetitions;
    size_t kept = 0;
    for (size_t i = 0; i < leaks->found.count; i++) {
        struct leak leak = leaks->found.items[i];
        double first, latest;
        read_gauge(history, lengths, leak.gauge, &first, &latest);
        /* A capacity grows in steps, and is sure to take one when the contents have doubled. */
        bool holds =
            leak.gauge.kind == GAUGE_CAPACITY
                ? latest <= leak.gauge.at_verdict &&
                      leaks->extra_repetitions > 2 * leaks->snapshot_count
                : leak.gauge.pace > 0 && latest - leak.gauge.last_reading <
                                             leak.gauge.pace * repetitions * LEAST_SHARE_OF_PACE;
        leak.gauge.last_reading = latest;
        if (holds)
            VECTOR_PUSH(&leaks->caches, leak);
        else
            leaks->found.items[kept++] = leak;
    }
    leaks->found.count = kept;
}
