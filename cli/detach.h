/* Moves the command into the background, but lets its caller wait until it is ready. */
#pragma once

#include "util/wait.h"

/* Forks, so no thread may have been started. Only the child returns, with the caller's standard
 * streams. The parent passes on `interrupt`, and exits: with 0 at detach_ready, or else as the
 * child does. */
bool detach_begin(const struct cancel *interrupt, int *ready_fd, struct error *err);

/* Lets go of the standard streams and the parent. */
void detach_ready(int ready_fd);
