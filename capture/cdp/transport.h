/* Carries whole messages to and from a peer. One thread, the I/O thread, is inside `run`; any
 * thread may call `send` and `stop`. */
#pragma once

#include "util/error.h"

#include <stddef.h>

#define TRANSPORT_MESSAGE_LIMIT ((size_t)1 << 30)

/* `message` is followed by a NUL, may be changed, and lasts until the function returns. */
typedef void transport_receiver(void *context, char *message, size_t size);

struct transport {
    const struct transport_ops *ops;
};

struct transport_ops {
    /* Delivers messages until `stop` or the connection's end, whose cause it leaves in `err`. */
    void (*run)(struct transport *self, transport_receiver *receive, void *context,
                struct error *err);
    /* Never blocks. */
    void (*send)(struct transport *self, const char *message, size_t size);
    void (*stop)(struct transport *self);
    void (*free)(struct transport *self);
};

/* NUL-terminated messages on a stream socket, as Chromium's --remote-debugging-pipe has them.
 * Gives the other end in `*peer_fd`, for the caller to hand to a child and close. */
struct transport *pipe_transport_new(int *peer_fd, struct error *err);

/* The same on a socket that we have inherited. */
struct transport *pipe_transport_new_take(int fd, struct error *err);
