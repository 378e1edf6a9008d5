/* Finds what a repeated action leaves behind. Warm up, then take a snapshot of the same isolate
 * after each repetition, and hand them over in order:
 *
 *     struct leak_finder *finder = leak_finder_new(count);
 *     for (int i = 0; ok && i < count; i++) {
 *         ...repeat the action, collect garbage...
 *         struct heap *heap = heap_load(source, progress, err);
 *         ok = heap && leak_finder_add(finder, heap, (struct leak_extras){0}, err);
 *         heap_free(heap);
 *     }
 *     if (ok)
 *         leaks_write_text(&out, leak_finder_result(finder));
 *     leak_finder_free(finder);
 *
 * A leak is a place in the app that grows between every two snapshots and, in the last, still holds
 * something from each of those intervals. Compiled code, the browser's own records and the
 * inspector's handles are not the app. Nor are modules whose URL has "/.vitexec/code/" or
 * "tabcap-run-" in it, functions of "tabcap://" scripts, globalThis[Symbol.for("tabcap")], and
 * whatever only these retain.
 *
 * Of a collection of plain numbers a snapshot shows only the capacity, which grows in steps. Where
 * the caller gives no lengths, two steps count as a leak; they are certain to come once the
 * contents have quadrupled, as they have after one warm-up and LEAK_ADVISED_SNAPSHOTS repetitions.
 * One thread at a time. */
#pragma once

#include "heap/namer.h"

/* Three intervals outlast a double buffer, such as the last two renders that React keeps. */
#define LEAK_MIN_SNAPSHOTS 4
#define LEAK_ADVISED_SNAPSHOTS 7
#define LEAK_MAX_SNAPSHOTS 64

enum {
    LEAK_MAX_CONTENTS = 4
};

/* Private: how a leak is measured again. */
struct leak_gauge {
    enum {
        GAUGE_KIND,     /* the number of things of its class */
        GAUGE_GROUP,    /* the number of them in its place */
        GAUGE_SLOT,     /* the size of whichever collection is in a place */
        GAUGE_HOLDINGS, /* these four are of the node whose id is `subject` */
        GAUGE_LENGTH,
        GAUGE_ENTRIES,
        GAUGE_CAPACITY,
    } kind;
    uint32_t subject;
    double pace; /* in each repetition, before the verdict */
    double at_verdict, last_reading;
};

struct leak {
    char *thread;            /* NULL for the main one */
    char *class_name;        /* of the outermost thing that leaks */
    bool entries_only;       /* it is a collection that gains entries, but no new objects */
    char *path;              /* to one of them */
    uint32_t id;             /* of that one, in the last snapshot */
    uint32_t count;          /* in each repetition; 0 if only a collection's capacity shows */
    uint64_t size_bytes;     /* in each repetition, with all that they hold */
    struct heap_place place; /* of the class or the function */
    char *contents[LEAK_MAX_CONTENTS]; /* the biggest other classes in it; the rest are NULL */
    struct leak_gauge gauge;
};

struct leak_list {
    struct leak *items;
    size_t count, capacity;
};

/* The biggest first. */
struct leaks {
    int snapshot_count;
    int extra_repetitions; /* before the last leak_finder_recheck */
    struct leak_list found;
    struct leak_list caches; /* what grew at first, and then held */
};

/* An array's, a Map's or a Set's, which grew between every two snapshots. */
struct collection_length {
    uint32_t id;
    uint32_t first, latest;
};

struct collection_lengths {
    struct collection_length *items;
    size_t count, capacity;
};

/* What a live page can add to the last snapshot. Either may be NULL. */
struct leak_extras {
    const struct collection_lengths *lengths;
    const struct heap_namer *namer;
};

struct leak_finder;

/* `snapshot_count` is from LEAK_MIN_SNAPSHOTS to LEAK_MAX_SNAPSHOTS. */
struct leak_finder *leak_finder_new(int snapshot_count);

/* Keeps some 60 bytes for each node and nothing of `heap`, so one heap in memory is enough. */
bool leak_finder_add(struct leak_finder *finder, const struct heap *heap, struct leak_extras extras,
                     struct error *err);

/* After the verdict, takes a snapshot from `repetitions` later. It may be called twice: what has
 * stopped growing between the two is then a cache. */
bool leak_finder_recheck(struct leak_finder *finder, const struct heap *heap,
                         const struct collection_lengths *lengths, int repetitions,
                         struct error *err);

/* Empty until the last snapshot has been added. The finder owns it. */
struct leaks *leak_finder_result(struct leak_finder *finder);

/* Moves the findings in another thread's heap to `leaks`. */
void leaks_take(struct leaks *leaks, struct leaks *other, const char *thread);

/* Accepts NULL. */
void leak_finder_free(struct leak_finder *finder);

/* Appends [{class, entriesOnly, countPerRepetition, sizePerRepetition, id, path, contents,
 * thread, location?}], with lines and columns counted from 1. */
void leaks_write_json(struct buffer *out, const struct leak_list *leaks);

/* Appends a few lines for each leak, or one that says there is none. They hold text from the page,
 * which the caller makes safe for a terminal. */
void leaks_write_text(struct buffer *out, const struct leaks *leaks);
