/* Finds out when, and how much, a screen recorder's track loses.
 *
 * Chromium's audio process skips the moments in which it could not run, and the recorder joins what
 * is left without a mark. Nothing in the protocol tells of that. The browser's thread that receives
 * the samples, though, reads once for every 10 ms of them, and Linux counts a thread's reads. So
 * this works for a browser on this host. One thread at a time. */
#pragma once

#include <sys/types.h>

#include "util/mem.h"
#include "util/platform.h"
#include "util/wait.h"

/* From `from_us` in the track on, the sound belongs `total_us` later. */
struct sound_delay {
    int64_t from_us;
    int64_t total_us;
};

/* Tells a loss from samples that are only on their way. Pure. Start one as {0}. */
struct sound_loss {
    struct sound_delay delay;
    int64_t in_step_us; /* how long the track was when it was last in step */
    int64_t flowing_us; /* since when it grows again; 0 if it does not */
    int64_t least_lag_us;
};

/* After `elapsed_us`, the track is `received_us` long. Returns whether `delay` has changed. */
bool sound_loss_update(struct sound_loss *loss, int64_t elapsed_us, int64_t received_us);

struct sound_counter {
    pid_t browser;
    struct thread_ids older_threads; /* those of other recorders */
    long thread;
    int search_count;
};

/* Before the recorder starts. Accepts a `browser` of 0. */
void sound_counter_init(struct sound_counter *counter, pid_t browser);

/* How much sound the recorder has received, or -1 if that cannot be told. */
int64_t sound_counter_read_us(struct sound_counter *counter);

void sound_counter_free(struct sound_counter *counter);
