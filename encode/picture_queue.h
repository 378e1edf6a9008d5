/* The pictures that wait in the spool, put in order and given their slots. It keeps where they
 * are, not their bytes. Start one as {.pacer.fps = ...}. One thread at a time. */
#pragma once

#include "encode/pacer.h"
#include "encode/spool.h"
#include "util/mem.h"

struct queued_picture {
    struct spool_record record;
    int64_t slot;
};

struct picture_queue {
    struct pacer pacer;
    VECTOR(struct spool_record) unplaced; /* by time */
    VECTOR(struct queued_picture) placed; /* by slot */
    size_t taken;                         /* how many of `placed` have been handed out */
    int64_t late_count;
    int64_t skipped_count;
};

void picture_queue_add(struct picture_queue *queue, const struct spool_record *record);

/* Places the pictures from before `until_us`. Returns how many slots are ready to be encoded. */
int64_t picture_queue_settle(struct picture_queue *queue, int64_t until_us);

/* Places the remaining pictures of a video of this length, and returns its number of slots. */
int64_t picture_queue_close(struct picture_queue *queue, int64_t duration_us);

/* Hands out the next picture, if it shows from `slot` or earlier. */
bool picture_queue_take(struct picture_queue *queue, int64_t slot, struct spool_record *record);

/* The picture that will be handed out next; NULL if none is placed. */
const struct spool_record *picture_queue_peek(const struct picture_queue *queue);

/* The least position in the spool of a picture that still waits; INT64_MAX if none does. */
int64_t picture_queue_oldest(const struct picture_queue *queue);

void picture_queue_free(struct picture_queue *queue);
