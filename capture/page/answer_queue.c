#include "capture/page/answer_queue.h"

#include "util/mem.h"
#include "util/thread.h"

struct waiting {
    int64_t due_us;
    struct queued_answer answer;
};

struct answer_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    VECTOR(struct waiting) all; /* the next one last */
    struct thread timer;        /* starts with the first delay */
    bool closing;
};

static void answer_free(struct queued_answer *answer)
{
    free(answer->phrase);
    buffer_free(&answer->headers);
    buffer_free(&answer->body);
    buffer_free(&answer->params);
}

static void send_take(struct queued_answer *answer)
{
    if (answer->failure)
        request_fail(&answer->request, answer->failure);
    else if (answer->status)
        request_fulfil(&answer->request, (struct request_answer){
                                             .status = answer->status,
                                             .phrase = answer->phrase,
                                             .headers = buffer_text(&answer->headers),
                                             .body = answer->body.data,
                                             .body_size = answer->body.size,
                                         });
    else
        request_pass_on(&answer->request, answer->params.data, answer->from);
    answer_free(answer);
}

static void run_timer(void *context)
{
    struct answer_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        if (!queue->all.count) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        struct waiting next = queue->all.items[queue->all.count - 1];
        if (wait_on((struct wait){next.due_us}, &queue->changed, &queue->lock, NULL))
            continue;
        next = queue->all.items[--queue->all.count];
        pthread_mutex_unlock(&queue->lock);
        send_take(&next.answer);
        pthread_mutex_lock(&queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
}

struct answer_queue *answer_queue_new(void)
{
    struct answer_queue *queue = xalloc(sizeof *queue);
    *queue = (struct answer_queue){.lock = PTHREAD_MUTEX_INITIALIZER,
                                   .changed = PTHREAD_COND_INITIALIZER};
    return queue;
}

void answer_queue_add_take(struct answer_queue *queue, struct queued_answer answer)
{
    if (answer.delay_us <= 0) {
        send_take(&answer);
        return;
    }
    struct waiting added = {clock_now_us() + answer.delay_us, answer};
    pthread_mutex_lock(&queue->lock);
    VECTOR_PUSH(&queue->all, added);
    size_t at = queue->all.count - 1;
    for (; at > 0 && queue->all.items[at - 1].due_us <= added.due_us; at--)
        queue->all.items[at] = queue->all.items[at - 1];
    queue->all.items[at] = added;
    if (!queue->timer.started)
        thread_start(&queue->timer, "tabcap-answers", run_timer, queue);
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void answer_queue_free(struct answer_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    thread_join(&queue->timer);
    for (size_t i = 0; i < queue->all.count; i++)
        answer_free(&queue->all.items[i].answer);
    free(queue->all.items);
    free(queue);
}
