#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "capture/cdp/transport.h"
#include "util/buffer.h"
#include "util/mem.h"

#define READ_BYTES ((size_t)1 << 20)

struct pipe_transport {
    struct transport base;
    int fd;
    int wake_fds[2]; /* a pipe that ends the wait of the I/O thread */
    pthread_mutex_t lock;
    struct buffer unsent;
    size_t sent; /* bytes at the start of `unsent` that have gone out */
};

/* Sends what the socket takes now, and returns whether anything is left. Needs the lock. */
static bool flush(struct pipe_transport *pipe)
{
    while (pipe->sent < pipe->unsent.size) {
        ssize_t sent = send(pipe->fd, pipe->unsent.data + pipe->sent,
                            pipe->unsent.size - pipe->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno == EAGAIN)
            return true;
        if (sent < 0)
            break; /* the reader reports the broken connection */
        pipe->sent += sent;
    }
    buffer_truncate(&pipe->unsent, 0);
    pipe->sent = 0;
    return false;
}

static void pipe_send(struct transport *self, const char *message, size_t size)
{
    struct pipe_transport *pipe = (struct pipe_transport *)self;
    pthread_mutex_lock(&pipe->lock);
    buffer_append(&pipe->unsent, message, size);
    buffer_putc(&pipe->unsent, '\0');
    if (flush(pipe))
        (void)!write(pipe->wake_fds[1], "", 1);
    pthread_mutex_unlock(&pipe->lock);
}

static void wait_until_readable(struct pipe_transport *pipe)
{
    struct pollfd watched[] = {{.fd = pipe->fd}, {.fd = pipe->wake_fds[0], .events = POLLIN}};
    do {
        char ignored[256];
        if (watched[1].revents)
            (void)!read(pipe->wake_fds[0], ignored, sizeof ignored);
        pthread_mutex_lock(&pipe->lock);
        watched[0].events = POLLIN | (flush(pipe) ? POLLOUT : 0);
        pthread_mutex_unlock(&pipe->lock);
        poll(watched, COUNT_OF(watched), -1);
    } while (!(watched[0].revents & ~POLLOUT));
}

/* Delivers the messages that end in the bytes from `fresh` on. */
static void deliver(struct buffer *inbox, size_t fresh, transport_receiver *receive, void *context)
{
    char *start = inbox->data;
    const char *limit = inbox->data + inbox->size;
    for (char *end = start + fresh; (end = memchr(end, '\0', limit - end)); start = ++end)
        receive(context, start, end - start);
    buffer_consume(inbox, start - inbox->data);
    if (inbox->size == 0 && inbox->capacity > 8 * READ_BYTES)
        buffer_free(inbox);
}

static void pipe_run(struct transport *self, transport_receiver *receive, void *context,
                     struct error *err)
{
    struct pipe_transport *pipe = (struct pipe_transport *)self;
    struct buffer inbox = {0};
    while (inbox.size <= TRANSPORT_MESSAGE_LIMIT) {
        wait_until_readable(pipe);
        ssize_t size = read(pipe->fd, buffer_reserve(&inbox, READ_BYTES), READ_BYTES);
        if (size <= 0)
            break;
        buffer_commit(&inbox, size);
        deliver(&inbox, inbox.size - size, receive, context);
    }
    error_set(err, ERROR_BROWSER, "%s",
              inbox.size > TRANSPORT_MESSAGE_LIMIT ? "sent a message of more than 1 GiB"
                                                   : "exited");
    buffer_free(&inbox);
}

static void pipe_stop(struct transport *self)
{
    shutdown(((struct pipe_transport *)self)->fd, SHUT_RDWR);
}

static void pipe_free(struct transport *self)
{
    struct pipe_transport *pipe = (struct pipe_transport *)self;
    close(pipe->fd);
    close(pipe->wake_fds[0]);
    close(pipe->wake_fds[1]);
    buffer_free(&pipe->unsent);
    free(pipe);
}

struct transport *pipe_transport_new_take(int fd, struct error *err)
{
    static const struct transport_ops ops = {pipe_run, pipe_send, pipe_stop, pipe_free};
    int wake_fds[2];
    if (pipe2(wake_fds, O_CLOEXEC | O_NONBLOCK) != 0) {
        error_errno(err, ERROR_SYSTEM, errno, "cannot make a pipe");
        close(fd);
        return NULL;
    }
    struct pipe_transport *pipe = xalloc(sizeof *pipe);
    *pipe =
        (struct pipe_transport){{&ops}, fd, {wake_fds[0], wake_fds[1]}, PTHREAD_MUTEX_INITIALIZER};
    return &pipe->base;
}

struct transport *pipe_transport_new(int *peer_fd, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_errno(err, ERROR_SYSTEM, errno, "cannot make a pipe");
        return NULL;
    }
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){READ_BYTES}, sizeof(int));
    struct transport *transport = pipe_transport_new_take(ends[0], err);
    if (transport)
        *peer_fd = ends[1];
    else
        close(ends[1]);
    return transport;
}
