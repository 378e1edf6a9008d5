/* Files whose other end is a program: named pipes, and standard streams that are pipes or sockets.
 * That program may never come or may stall, so every wait for it ends at the calling thread's
 * timeout or at the process's cancel token. */
#pragma once

#include "util/wait.h"

/* Before any thread starts. `cancel` lives as long as the process. `timeout_us` is for how long,
 * each time, the other end of a pipe may keep us waiting: 0 is no limit, as a pager needs. */
void pipes_set_defaults(const struct cancel *cancel, int64_t timeout_us);

/* Another timeout, for the pipes that this thread opens. */
void pipes_set_timeout(int64_t timeout_us);

/* Opens a named pipe once it has a reader. Returns -1 on failure. */
int pipes_open_for_writing(const char *path, struct error *err);

/* Waits until `fd` has bytes to read, or has ended. */
bool pipes_await_bytes(int fd, struct error *err);

/* Stands between a pipe and a writer that cannot be interrupted, such as zlib or FFmpeg. If the
 * reader leaves, or stalls for too long, the rest is dropped and pipe_relay_check says why. */
struct pipe_relay;

/* Takes `*fd`, and replaces it with the descriptor to write to, which the caller closes. */
struct pipe_relay *pipe_relay_new(int *fd, struct error *err);

/* Once every writer has closed: waits until the reader has got it all. */
bool pipe_relay_finish(struct pipe_relay *relay, struct error *err);

/* Any thread. */
bool pipe_relay_check(const struct pipe_relay *relay, struct error *err);

/* Drops what the reader has not got. Accepts NULL. */
void pipe_relay_free(struct pipe_relay *relay);
