/* A browser's audio process, which its screen recorder takes for granted at both ends. */
#pragma once

#include <sys/types.h>

#include "capture/cdp/targets.h"

/* Has the browser start the process and its device, if no page has yet. The recorder would do that
 * only after it has answered, and its track would begin up to 0.4 s later than we are told. */
void audio_service_wake(const struct target *window, struct wait wait);

/* Both are 0 if the browser is on another host. */
struct audio_processes {
    pid_t browser;
    pid_t service;
};

struct audio_processes audio_service_find(struct cdp *cdp);

/* When Chromium 156 ends a recording, it first tells the audio process, and then its own thread
 * that receives the samples. If the process hangs up in between, that thread crashes the browser:
 * in about one end of 25, whether by a command, a closed tab or a lost connection. The protocol has
 * no way to hold the process back, so a signal does. */
struct audio_pause {
    pid_t service; /* 0 if it is not paused */
    int pipe[2];
};

/* The process goes on by itself if we are killed. One of another user is not paused. */
struct audio_pause audio_service_pause(pid_t service);

void audio_service_resume(struct audio_pause *pause);
