/* Stops a loop that keeps a window from answering, but only in the code of whoever is giving up:
 * the app's own long task and another run's work go on. Any thread.
 *
 * Only a debugger can see what a busy page is running, and it cannot be attached by then. So a
 * window has one from the first script in a document until it navigates. It stops at nothing. */
#pragma once

#include "capture/cdp/targets.h"

struct endless_loops;

struct endless_loops *endless_loops_new(struct cdp *cdp);

/* Before the code runs. */
void endless_loops_watch(struct endless_loops *loops, const struct target *window,
                         struct wait wait);

/* Stops the JavaScript that keeps the window busy, if a URL on its stack contains `mark`, and says
 * whether it did. */
bool endless_loops_stop(struct endless_loops *loops, const struct target *window, const char *mark);

/* Whether a pause of the page is the one that the function above asked for, and will end itself. */
bool endless_loops_is_pausing(struct endless_loops *loops);

/* Like endless_loops_stop, for any JavaScript, in a window of ours that is about to close. Needs no
 * watch. */
bool endless_loops_stop_any(const struct cdp_session *window);

/* Accepts NULL. */
void endless_loops_free(struct endless_loops *loops);
