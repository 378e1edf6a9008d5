/* Answers to paused requests, each sent when it is due. Any thread, and handlers. */
#pragma once

#include "capture/page/interceptor.h"

/* It owns all that it needs, since what made it may be gone by its time. */
struct queued_answer {
    struct request_handle request;
    int64_t delay_us;
    const char *failure; /* a literal for request_fail, or NULL */
    int status;          /* with neither this nor a failure, the request is passed on */
    char *phrase;
    struct buffer headers;
    struct buffer body;
    struct buffer params; /* for request_pass_on, as is the next */
    enum interception_rank from;
};

struct answer_queue;

struct answer_queue *answer_queue_new(void);

/* Call it with no lock held that a handler takes. */
void answer_queue_add_take(struct answer_queue *queue, struct queued_answer answer);

/* Drops those that are not yet due. Before the connection is freed. Accepts NULL. */
void answer_queue_free(struct answer_queue *queue);
