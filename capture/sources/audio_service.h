/* Holds a browser's audio process still for a moment.
 *
 * Chromium 156 crashes if samples reach its screen recorder while that is being taken down, which
 * happened in about one stop in 25. The protocol has no way to pause them, so a signal does. */
#pragma once

#include <sys/types.h>

#include "capture/cdp/cdp.h"

/* Returns the process, or 0 if the browser is on another host or is another user's. */
pid_t audio_service_pause(struct cdp *cdp);

/* Accepts 0. */
void audio_service_resume(pid_t process);
