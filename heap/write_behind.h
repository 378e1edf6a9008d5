/* Writes one piece of a file on a thread of its own while the caller makes the next. The file is
 * borrowed, and the caller leaves it alone until write_behind_end. */
#pragma once

#include <semaphore.h>

#include "util/outfile.h"
#include "util/thread.h"

struct write_behind {
    struct outfile *file;
    struct thread thread;
    sem_t filled, emptied; /* say whose turn it is with `piece` and `error` */
    struct buffer piece;   /* an empty one ends the thread */
    struct error error;
};

void write_behind_start(struct write_behind *writer, struct outfile *file);

/* Swaps `piece`, which is not empty, for an empty buffer. Fails if an earlier write did. */
bool write_behind_send(struct write_behind *writer, struct buffer *piece, struct error *err);

/* Waits for the last piece. */
bool write_behind_end(struct write_behind *writer, struct error *err);
