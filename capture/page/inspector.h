/* What a page keeps in order to be read: its frames, its history, and the way to the page-side
 * readers. Nothing is put into the page until something is first read. Any thread. */
#pragma once

#include "capture/clock/page_clock.h"
#include "capture/page/frames.h"
#include "capture/page/leases.h"
#include "capture/page/page_history.h"

#define READERS "globalThis[Symbol.for('tabcap.readers')]"

/* How long a frame other than the top one gets to answer, before we go on without it. */
#define FRAME_PATIENCE_US (2 * SECOND_US)

struct inspector {
    struct frames *frames;
    struct page_history *history;
    atomic_int actions_under_way; /* these tell of their own input */
    atomic_ullong actions_listed; /* how many of the history' a result has told of */
    atomic_llong next_ref;        /* of all documents, so that no number is used twice */

    /* Private. */
    struct cdp *cdp;
    struct leases *leases;
    struct page_clock *clock;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    char *script;   /* NULL until the first reading */
    bool numbering; /* a document may be giving out refs */
};

struct inspector *inspector_new(struct cdp *cdp, struct targets *targets, struct leases *leases,
                                struct page_clock *clock);

/* Calls a method of the face in readers.js, and gives what it resolves with. `argument` is a
 * Runtime.CallArgument as JSON. The caller deletes `*value`, which is NULL for undefined. */
bool inspector_call(struct inspector *inspector, const struct frame *frame, const char *method,
                    const char *argument, struct wait wait, cJSON **value, struct error *err);

/* Runs one of the READERS in readers.js with `options`, a JSON object. `*reading` is NULL if it
 * found nothing to read. What it throws is an ERROR_USAGE. */
bool inspector_read(struct inspector *inspector, const struct frame *frame, const char *reader,
                    const char *options, struct wait wait, cJSON **reading, struct error *err);

/* The same in the top frame of a window, which it gives. It outlasts a navigation. */
bool inspector_read_top(struct inspector *inspector, struct target window, struct frame *top,
                        const char *reader, const char *options, struct wait wait, cJSON **reading,
                        struct error *err);

/* Gives the id of a ref's element, which is "" if that has gone. */
bool inspector_resolve(const struct frame *frame, const char *ref, const char *group,
                       struct wait wait, char object_id[CDP_ID_SIZE], struct error *err);

/* Gives the frame that the element with this ref holds, if it has a document within `patience_us`.
 */
bool inspector_enter(struct inspector *inspector, const struct frame *parent, const char *ref,
                     struct wait wait, int64_t patience_us, struct frame *child);

/* Accepts NULL. */
void inspector_free(struct inspector *inspector);
