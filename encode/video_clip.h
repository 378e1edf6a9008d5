/* The last seconds of a video that was opened with `window_us`, as an MP4 file. The video goes on
 * meanwhile, and nothing is encoded again. One thread at a time. */
#pragma once

#include "encode/video.h"

struct video_clip;

/* Starts at the key frame before `from_us` of `video`, which outlives the clip. */
struct video_clip *video_clip_new(struct video *video, int64_t from_us);

/* Where in the video it starts. */
int64_t video_clip_start_us(const struct video_clip *clip);

/* `at_us` is from the clip's start. */
void video_clip_add_chapter(struct video_clip *clip, int64_t at_us, const char *name);

/* Waits until the encoder has reached `to_us` of the video, or has stalled. Only the first call
 * does anything. */
void video_clip_end(struct video_clip *clip, int64_t to_us);

/* Fills the size, rate, frames, dropped frames and `has_audio` of `stats`. The video may have
 * stopped by now. */
bool video_clip_write(const struct video_clip *clip, const char *path, struct video_stats *stats,
                      struct error *err);

/* After video_clip_write to `path`: a contact sheet of its key frames and its last moments. */
bool video_clip_write_sheet(const struct video_clip *clip, const char *path, const char *png_path,
                            struct error *err);

/* Accepts NULL. */
void video_clip_free(struct video_clip *clip);
