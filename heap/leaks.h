/* Finds what a repeated action leaves behind. Warm up, then take a snapshot of the same isolate
 * after each repetition, and hand them over in order:
 *
 *     struct leak_finder *finder = leak_finder_new(count);
 *     for (int i = 0; ok && i < count; i++) {
 *         ...repeat the action, collect garbage...
 *         struct heap *heap = heap_load(source, progress, err);
 *         ok = heap && leak_finder_add(finder, heap, err);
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
 * Of an array or a Map of plain numbers a snapshot shows only the capacity, which grows in steps.
 * Two steps count as a leak; they are certain to come once the contents have quadrupled, as they
 * have after one warm-up and LEAK_ADVISED_SNAPSHOTS repetitions. One thread at a time. */
#pragma once

#include "heap/heap.h"

/* Three intervals outlast a double buffer, such as the last two renders that React keeps. */
#define LEAK_MIN_SNAPSHOTS 4
#define LEAK_ADVISED_SNAPSHOTS 7
#define LEAK_MAX_SNAPSHOTS 64

enum {
    LEAK_MAX_CONTENTS = 4
};

struct leak {
    char *class_name;    /* of the outermost thing that leaks */
    bool entries_only;   /* it is a collection that gains entries, but no new objects */
    char *path;          /* to one of them */
    uint32_t id;         /* of that one, in the last snapshot */
    uint32_t count;      /* in each repetition; 0 if only a collection's capacity shows */
    uint64_t size_bytes; /* in each repetition, with all that they hold */
    /* Of the class or the function. The caller may put the original place here, having freed `url`.
     */
    struct heap_place place;
    char *contents[LEAK_MAX_CONTENTS]; /* the biggest other classes in it; the rest are NULL */
};

/* The biggest first. */
struct leaks {
    int snapshot_count;
    VECTOR(struct leak) found;
};

struct leak_finder;

/* `snapshot_count` is from LEAK_MIN_SNAPSHOTS to LEAK_MAX_SNAPSHOTS. */
struct leak_finder *leak_finder_new(int snapshot_count);

/* Keeps some 60 bytes for each node and nothing of `heap`, so one heap in memory is enough. */
bool leak_finder_add(struct leak_finder *finder, const struct heap *heap, struct error *err);

/* Empty until the last snapshot has been added. The finder owns it. */
struct leaks *leak_finder_result(struct leak_finder *finder);

/* Accepts NULL. */
void leak_finder_free(struct leak_finder *finder);

/* Appends [{class, entriesOnly, countPerRepetition, sizePerRepetition, id, path, contents,
 * location?}], with lines and columns counted from 1. */
void leaks_write_json(struct buffer *out, const struct leaks *leaks);

/* Appends a few lines for each leak, or one that says there is none. They hold text from the page,
 * which the caller makes safe for a terminal. */
void leaks_write_text(struct buffer *out, const struct leaks *leaks);
