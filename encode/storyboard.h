/* Watches a video's frames go by and keeps thumbnails of the few moments that tell the most: the
 * first, the last, and changes that are large, lasting and far from one another. Its memory does
 * not grow with the video. One thread at a time. */
#pragma once

#include "encode/frame.h"

struct moment {
    int64_t at_us;      /* when this picture first showed */
    AVFrame *thumbnail; /* RGB24 */
    bool lasted;
    double change; /* frame_difference from the moment before */
};

struct storyboard;

/* Keeps up to `count` moments, at least two. */
struct storyboard *storyboard_new(int count, struct size thumbnail_size);

/* Takes every frame in turn. `changed` is false if it shows what the one before did. */
bool storyboard_watch(struct storyboard *board, const AVFrame *frame, int64_t at_us, bool changed,
                      struct error *err);

/* Takes the last frame once more, so that the way the video ends is among the moments. */
bool storyboard_finish(struct storyboard *board, const AVFrame *last_frame, struct error *err);

/* The moments in order. They stay the storyboard's. */
const struct moment *storyboard_moments(const struct storyboard *board, int *count);

void storyboard_free(struct storyboard *board);
