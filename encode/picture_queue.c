#include "encode/picture_queue.h"

#include <string.h>
#include <sys/param.h>

void picture_queue_add(struct picture_queue *queue, const struct spool_record *record)
{
    VECTOR_PUSH(&queue->unplaced, *record);
    struct spool_record *items = queue->unplaced.items;
    size_t i = queue->unplaced.count - 1;
    for (; i > 0 && items[i - 1].at_us > record->at_us; i--)
        items[i] = items[i - 1];
    items[i] = *record;
}

static void place(struct picture_queue *queue, const struct spool_record *record, int64_t last_slot)
{
    int64_t slot = pacer_place(&queue->pacer, record->at_us);
    if (slot == PACER_TOO_LATE) {
        /* Of the pictures from before the start, only the latest would have shown anyway. */
        if (queue->pacer.last_at_us <= 0)
            queue->skipped_count++;
        else
            queue->late_count++;
        return;
    }
    slot = MIN(slot, last_slot);
    size_t count = queue->placed.count;
    if (count > queue->taken && queue->placed.items[count - 1].slot >= slot) {
        queue->placed.count--;
        queue->skipped_count++;
    }
    VECTOR_PUSH(&queue->placed, (struct queued_picture){*record, slot});
}

static void place_until(struct picture_queue *queue, int64_t until_us, int64_t last_slot)
{
    struct spool_record *items = queue->unplaced.items;
    size_t count = 0;
    /* The earliest picture fills the time before it, even if it was taken after the end. */
    bool needs_first = !queue->pacer.started && last_slot != INT64_MAX;
    for (; count < queue->unplaced.count; count++) {
        if (items[count].at_us >= until_us && !(needs_first && count == 0))
            break;
        place(queue, &items[count], last_slot);
    }
    queue->unplaced.count -= count;
    if (count > 0)
        memmove(items, items + count, queue->unplaced.count * sizeof *items);
}

int64_t picture_queue_settle(struct picture_queue *queue, int64_t until_us)
{
    place_until(queue, until_us, INT64_MAX);
    return pacer_settle(&queue->pacer, until_us);
}

int64_t picture_queue_close(struct picture_queue *queue, int64_t duration_us)
{
    int64_t slot_count = pacer_slot_count(queue->pacer.fps, duration_us);
    place_until(queue, duration_us, slot_count - 1);
    queue->skipped_count += (int64_t)queue->unplaced.count;
    queue->unplaced.count = 0;
    return slot_count;
}

bool picture_queue_take(struct picture_queue *queue, int64_t slot, struct spool_record *record)
{
    struct queued_picture *items = queue->placed.items;
    if (queue->taken == queue->placed.count || items[queue->taken].slot > slot)
        return false;
    *record = items[queue->taken++].record;
    if (queue->taken * 2 >= queue->placed.count) {
        queue->placed.count -= queue->taken;
        memmove(items, items + queue->taken, queue->placed.count * sizeof *items);
        queue->taken = 0;
    }
    return true;
}

const struct spool_record *picture_queue_peek(const struct picture_queue *queue)
{
    return queue->taken < queue->placed.count ? &queue->placed.items[queue->taken].record : NULL;
}

int64_t picture_queue_oldest(const struct picture_queue *queue)
{
    int64_t oldest = INT64_MAX;
    for (size_t i = 0; i < queue->unplaced.count; i++)
        oldest = MIN(oldest, queue->unplaced.items[i].position);
    for (size_t i = queue->taken; i < queue->placed.count; i++)
        oldest = MIN(oldest, queue->placed.items[i].record.position);
    return oldest;
}

void picture_queue_free(struct picture_queue *queue)
{
    free(queue->unplaced.items);
    free(queue->placed.items);
}
