#include "util/pipes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "util/mem.h"
#include "util/thread.h"

/* Nothing tells a writer that a reader has come, short of a call that cannot be cancelled. */
#define REOPEN_US (10 * MILLISECOND_US)
/* An interrupted run still finishes its files, for a reader that keeps reading. */
#define STALL_AFTER_CANCEL_US SECOND_US

static const struct cancel *process_cancel;
static int64_t process_timeout_us;
static _Thread_local int64_t thread_timeout_us;

struct pipe_relay {
    int from, to;
    int64_t timeout_us;
    struct thread thread;
    struct cancel dropped;
    struct error failure;
    atomic_bool failed; /* set after `failure`, which then never changes */
};

void pipes_set_defaults(const struct cancel *cancel, int64_t timeout_us)
{
    process_cancel = cancel;
    process_timeout_us = timeout_us;
}

void pipes_set_timeout(int64_t timeout_us)
{
    thread_timeout_us = timeout_us;
}

static int64_t own_timeout_us(void)
{
    return thread_timeout_us ? thread_timeout_us : process_timeout_us;
}

static struct wait wait_for_other_end(int64_t timeout_us)
{
    return (struct wait){timeout_us ? clock_now_us() + timeout_us : INT64_MAX, process_cancel};
}

int pipes_open_for_writing(const char *path, struct error *err)
{
    struct wait wait = wait_for_other_end(own_timeout_us());
    int fd;
    while ((fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0 && errno == ENXIO) {
        if (!wait_sleep(wait, REOPEN_US, err)) {
            error_context(err, "waiting for a program to read from the pipe %s", path);
            return -1;
        }
    }
    if (fd < 0)
        error_errno(err, ERROR_USAGE, errno, "cannot write %s", path);
    return fd;
}

bool pipes_await_bytes(int fd, struct error *err)
{
    /* A person at a terminal may take any time to type. */
    return wait_fd(wait_for_other_end(isatty(fd) ? 0 : own_timeout_us()), fd, POLLIN, err);
}

static bool await_room(struct pipe_relay *relay, struct error *err)
{
    struct wait wait = wait_for_other_end(relay->timeout_us);
    while (!cancel_requested(&relay->dropped)) {
        if (wait_fd((struct wait){clock_now_us() + STALL_AFTER_CANCEL_US, &relay->dropped},
                    relay->to, POLLOUT, NULL))
            return true;
        if (!wait_check(wait, err))
            return error_context(err, "waiting for its reader");
    }
    return false;
}

/* Standard output is shared with other programs, so it is left blocking. Once poll() reports
 * room, PIPE_BUF bytes fit. */
static bool pass_on(struct pipe_relay *relay, const char *bytes, size_t size, struct error *err)
{
    for (size_t at = 0; at < size;) {
        if (!await_room(relay, err))
            return false;
        ssize_t count = write(relay->to, bytes + at, size - at < PIPE_BUF ? size - at : PIPE_BUF);
        if (count < 0 && errno != EAGAIN)
            return error_errno(err, ERROR_SYSTEM, errno, "its reader has gone");
        at += count > 0 ? count : 0;
    }
    return true;
}

/* After a failure it goes on reading, so that no writer blocks or gets a SIGPIPE. */
static void relay_bytes(void *context)
{
    struct pipe_relay *relay = context;
    char bytes[1 << 16];
    ssize_t size;
    while (wait_fd((struct wait){INT64_MAX, &relay->dropped}, relay->from, POLLIN, NULL) &&
           (size = read(relay->from, bytes, sizeof bytes)) > 0) {
        if (!relay->failed && !pass_on(relay, bytes, size, &relay->failure))
            relay->failed = true;
    }
}

struct pipe_relay *pipe_relay_new(int *fd, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_errno(err, ERROR_SYSTEM, errno, "cannot make a pipe");
        return NULL;
    }
    struct pipe_relay *relay = xalloc(sizeof *relay);
    *relay = (struct pipe_relay){.from = ends[0], .to = *fd, .timeout_us = own_timeout_us()};
    *fd = ends[1];
    thread_start(&relay->thread, "pipe relay", relay_bytes, relay);
    return relay;
}

bool pipe_relay_check(const struct pipe_relay *relay, struct error *err)
{
    return !relay->failed || error_forward(err, &relay->failure);
}

bool pipe_relay_finish(struct pipe_relay *relay, struct error *err)
{
    thread_join(&relay->thread);
    return pipe_relay_check(relay, err);
}

void pipe_relay_free(struct pipe_relay *relay)
{
    if (!relay)
        return;
    cancel_request(&relay->dropped);
    thread_join(&relay->thread);
    close(relay->from);
    close(relay->to);
    free(relay);
}
