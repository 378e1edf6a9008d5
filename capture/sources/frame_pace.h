/* Decides when a screencast has to be started anew, and with which frames. A new one begins with
 * the window's picture as it is, which makes up for any that the browser has left out. Pure. Start
 * one as {.fps = ..., .round_trip_us = ..., .every_nth = 1}. One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct frame_pace {
    int fps; /* of the video */
    int64_t round_trip_us;
    /* Above 1 only while the page paints steadily, and that many times more than the video needs.
     * Frames that are not sent are not compressed either. */
    int every_nth;
    int64_t received_us[2]; /* of the last two frames, the latest first */
    int64_t crowded_us;     /* when frames were last held up */
    int64_t counting_us;    /* since when `count` frames were painted */
    int64_t painted_us;
    int count;
};

/* Returns whether to start anew. */
bool frame_pace_add(struct frame_pace *pace, int64_t painted_us, int64_t received_us);

/* The same, for a moment at which no frame is waiting. */
bool frame_pace_idle(struct frame_pace *pace, int64_t now_us);
