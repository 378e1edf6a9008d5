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
    uint8_t type;
    uint8_t born;          /* the first snapshot that has the node */
    struct trend holdings; /* the app's things whose routes pass through it */
    struct trend capacity; /* a collection's bytes */
    struct trend entries;  /* a collection's references */
};

/* A place that holds a collection, which need not be the same one in each snapshot. */
struct slot {
    uint32_t node;  /* in the latest, or HEAP_NONE */
    bool is_shared; /* by several, as the items of a list share their route */
    struct trend size;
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
    uint32_t *group_of; /* the things of one kind in one place; HEAP_NONE if that place is new */
    struct intern group_keys;
    VECTOR(struct trend) group_counts;
    struct intern slot_keys;
    VECTOR(struct slot) slots;
    bool ids_changed; /* V8 numbered its objects afresh, so nothing is known to be the same */
};

void trend_add(struct trend *trend, int snapshot, uint64_t amount);

/* Whether it grew in every interval so far. */
static inline bool trend_is_steady(const struct history *history, const struct trend *trend)
{
    return trend->rises == history->snapshot;
}

/* Whether the URL, which may be NULL, is that of a script that tabcap runs. */
bool leak_is_our_script(const char *url);

/* Takes in the next snapshot, whose app routes have been found. Start `snapshot` at -1. */
bool history_advance(struct history *history, const struct routes *routes, struct error *err);

/* The last steps of that. */
bool history_count_groups(struct history *history, const struct routes *routes, struct error *err);
bool history_measure_slots(struct history *history, const struct routes *routes, struct error *err);

void history_free(struct history *history);

/* A collection's store of items, or HEAP_NONE. */
uint32_t leak_backing_store(const struct heap *heap, uint32_t node);

bool leak_holds_new_things(const struct history *history, const struct heap *heap,
                           uint32_t collection);

/* NULL if `lengths` is, or lacks that id. */
const struct collection_length *collection_lengths_find(const struct collection_lengths *lengths,
                                                        uint32_t id);

/* Judges the last snapshot. */
bool leak_find_sites(const struct history *history, const struct routes *routes,
                     struct leaks *leaks, struct error *err);
bool leak_find_classes(const struct history *history, const struct routes *routes,
                       struct leaks *leaks, struct error *err);
void leak_find_collections(const struct history *history, const struct routes *routes,
                           const struct collection_lengths *lengths, struct leaks *leaks);
void leak_find_replaced(const struct history *history, const struct routes *routes,
                        struct leaks *leaks);

/* At the verdict, and at each later snapshot. */
void leak_note_pace(const struct history *history, const struct collection_lengths *lengths,
                    struct leaks *leaks);
void leak_set_caches_aside(const struct history *history, const struct collection_lengths *lengths,
                           int repetitions, struct leaks *leaks);

/* A leak with its name, path and place taken from one node, and no amounts yet. */
struct leak leak_describe(const struct routes *routes, uint32_t node);
