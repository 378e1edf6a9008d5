/* A browser's audio process, which its screen recorder takes for granted at both ends. */
#pragma once

#include <sys/types.h>

#include "capture/cdp/targets.h"

/* Has the browser start the process and its device, if no page has yet. The recorder would do that
 * only after it has answered, and its track would begin up to 0.4 s later than we are told. */
void audio_service_wake(const struct target *window, struct wait wait);

/* Chromium 156 crashes if samples reach its recorder while that is being taken down, which happens
 * in about one stop in 25. The protocol has no way to pause them, so a signal does.
 *
 * Returns the process, or 0 if the browser is on another host or is another user's. */
pid_t audio_service_pause(struct cdp *cdp);

/* Accepts 0. */
void audio_service_resume(pid_t process);
