/* A child process in a process group of its own, so that Ctrl-C reaches us first and we can end
 * all that it started. Start one as {0}. One thread at a time. */
#pragma once

#include <sys/types.h>

#include "util/buffer.h"
#include "util/wait.h"

struct process {
    pid_t pid;
};

struct process_config {
    const char *const *argv;        /* argv[0] is a path; ends with NULL */
    const char *const *environment; /* NAME=VALUE, on top of ours; ends with NULL; may be NULL */
    const char *folder;             /* to run in; may be NULL */
    const char *log_path;           /* takes standard output and error: a pipe could fill up */
    int channel_fd;                 /* becomes descriptors 3 and 4 */
};

bool process_start(struct process *child, const struct process_config *config, struct error *err);

/* Gives the child until `grace` ends to exit by itself, then kills its group and waits for it. */
void process_end(struct process *child, struct wait grace);

/* Appends the last few lines of a child's log, each after a newline. */
void process_append_log(struct buffer *out, const char *log_path);
