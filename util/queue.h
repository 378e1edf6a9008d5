/* A first-in, first-out queue between threads, bounded in bytes, that either end can close. */
#pragma once

#include <stddef.h>

#include "util/wait.h"

struct queue;

/* `discard` frees the items that are refused or left over. */
struct queue *queue_new(size_t limit_bytes, void (*discard)(void *item));

/* Never blocks. An item that finds the queue full is discarded and counted, and one that finds it
 * closed is discarded; both return false. An empty queue takes an item of any size. */
bool queue_push_take(struct queue *queue, void *item, size_t size_bytes);

/* Returns the next item. Returns NULL when the wait ends, or the queue is closed and empty. */
void *queue_pop(struct queue *queue, struct wait wait);

/* Items already queued can still be popped. */
void queue_close(struct queue *queue);

/* Whether the queue is closed and empty. */
bool queue_ended(struct queue *queue);

/* How many items did not fit since the last call. */
size_t queue_take_dropped(struct queue *queue);

/* Accepts NULL. */
void queue_free(struct queue *queue);

/* For a consumer, whose wait the producer ends by closing the queue. */
#define UNTIL_CLOSED ((struct wait){.deadline_us = INT64_MAX})
