#include "util/queue.h"

#include "util/mem.h"

struct node {
    struct node *next;
    void *item;
    size_t size_bytes;
};

struct queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct node *first;
    struct node **last;
    size_t size_bytes;
    size_t limit_bytes;
    size_t dropped;
    bool closed;
    void (*discard)(void *item);
};

struct queue *queue_new(size_t limit_bytes, void (*discard)(void *item))
{
    struct queue *queue = xalloc(sizeof *queue);
    *queue = (struct queue){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                            .last = &queue->first, .limit_bytes = limit_bytes, .discard = discard};
    return queue;
}

bool queue_push_take(struct queue *queue, void *item, size_t size_bytes)
{
    size_bytes += sizeof(struct node);
    pthread_mutex_lock(&queue->lock);
    bool fits = !queue->first || queue->size_bytes + size_bytes <= queue->limit_bytes;
    bool taken = fits && !queue->closed;
    if (taken) {
        struct node *node = xalloc(sizeof *node);
        *node = (struct node){.item = item, .size_bytes = size_bytes};
        *queue->last = node;
        queue->last = &node->next;
        queue->size_bytes += size_bytes;
        pthread_cond_signal(&queue->changed);
    }
    queue->dropped += !fits;
    pthread_mutex_unlock(&queue->lock);
    if (!taken)
        queue->discard(item);
    return taken;
}

void *queue_pop(struct queue *queue, struct wait wait)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->first && !queue->closed && wait_on(wait, &queue->changed, &queue->lock, NULL))
        continue;
    struct node *node = queue->first;
    void *item = NULL;
    if (node) {
        item = node->item;
        queue->size_bytes -= node->size_bytes;
        queue->first = node->next;
        if (!queue->first)
            queue->last = &queue->first;
    }
    pthread_mutex_unlock(&queue->lock);
    free(node);
    return item;
}

void queue_close(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

bool queue_ended(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool ended = queue->closed && !queue->first;
    pthread_mutex_unlock(&queue->lock);
    return ended;
}

size_t queue_take_dropped(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    size_t dropped = queue->dropped;
    queue->dropped = 0;
    pthread_mutex_unlock(&queue->lock);
    return dropped;
}

void queue_free(struct queue *queue)
{
    if (!queue)
        return;
    queue_close(queue);
    for (void *item; (item = queue_pop(queue, UNTIL_CLOSED));)
        queue->discard(item);
    free(queue);
}
