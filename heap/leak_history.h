/* Private to heap/: what the leak finder carries from one snapshot to the next. */
#pragma once

#include "heap/ids.h"
#include "heap/leaks.h"
#include "heap/routes.h"

/* A quantity that is measured in each snapshot. */
struct trend {
    uint32_t first, latest;
    uint8_t rises;     /* intervals in which it grew */
    uint8_t last_rise; /* the snapshot that ended the last of them */
    bool fell;
};

struct life {
    uint8_t born;          /* the first snapshot that has the node */
    struct trend holdings; /* the app's things whose routes pass through it */
    struct trend capacity; /* a collection's bytes */
    struct trend entries;  /* a collection's references */
};

/* A kind is a class, or a function's place, under a number that holds in every snapshot. */
struct history {
    int snapshot; /* the latest, from 0 */
    uint32_t *ids;
    struct id_index index;
    struct life *lives; /* for each node of the latest snapshot */
    uint32_t *kind_of;  /* the same; HEAP_NONE unless it is one of the app's things */
    struct intern kind_keys;
    VECTOR(struct trend) kind_counts;
};

/* Whether it grew in every interval so far. */
static inline bool trend_is_steady(const struct history *history, const struct trend *trend)
{
    return trend->rises == history->snapshot;
}

/* Whether the URL, which may be NULL, is that of a script that tabcap runs. */
bool leak_is_our_script(const char *url);

/* Takes in the next snapshot, whose app routes have been found. Start `snapshot` at -1. */
bool history_advance(struct history *history, const struct routes *routes, struct error *err);

void history_free(struct history *history);

/* A collection's store of items, or HEAP_NONE. */
uint32_t leak_backing_store(const struct heap *heap, uint32_t node);

/* Judges the last snapshot. */
bool leak_find_sites(const struct history *history, const struct routes *routes,
                     struct leaks *leaks, struct error *err);
void leak_find_collections(const struct history *history, const struct routes *routes,
                           struct leaks *leaks);

/* A leak with its name, path and place taken from one node, and no amounts yet. */
struct leak leak_describe(const struct routes *routes, uint32_t node);
