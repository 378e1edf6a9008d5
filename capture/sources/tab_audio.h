/* A window's sound, on its way into a video. It follows the screencast to another window.
 *
 * The protocol has no stream of samples. It does have a screen recorder with sound, so we run that
 * with a tiny picture, on a second session since it excludes the screencast, and keep only its
 * sound. A thread of its own reads the stream; the functions belong to one thread. */
#pragma once

#include "capture/cdp/targets.h"
#include "encode/video.h"

struct tab_audio;

/* Fails on a browser that is too old for it. */
struct tab_audio *tab_audio_start(const struct target *window, struct wait wait, struct error *err);

/* Starts handing the sound to a video that begins at `start_us`. */
void tab_audio_feed(struct tab_audio *audio, struct video *video, int64_t start_us);

/* Hands over the rest, and frees `audio`. Fails if the stream broke off. `*lost_us` is how much
 * the browser skipped; the video has silence there. */
bool tab_audio_end(struct tab_audio *audio, int64_t *lost_us, struct error *err);
