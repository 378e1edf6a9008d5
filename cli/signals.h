/* The first SIGINT, SIGTERM or SIGHUP cancels the work, which then finishes its artifacts. A second
 * one kills the process. */
#pragma once

#include "util/wait.h"

/* Installs the handlers and returns the token that they cancel. */
const struct cancel *signals_install(void);

/* Cancels the work as a signal would. */
void signals_interrupt(void);
