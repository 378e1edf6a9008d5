/* Timestamped pictures and a stream of sound in, a video file at a constant frame rate out.
 *
 * The page comes first: the video_add functions only append to a spool on disk, and a thread of the
 * lowest priority encodes from there. A slow encoder therefore costs waiting time in video_finish,
 * not frames or memory. Times are microseconds from the video's first frame.
 *
 * The video_add functions and video_advance may be called from several threads at once, until
 * video_finish. They write to disk, so never from a browser's I/O thread. Their failures are
 * reported by video_finish. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/progress.h"

#define VIDEO_MAX_FPS 240

/* The longest side of a contact sheet, in pixels: what models that read pictures take. */
#define VIDEO_SHEET_SIDE 1568
#define VIDEO_BUNDLE_SHEET_MOMENTS 12

enum video_quality {
    VIDEO_QUALITY_LOW,
    VIDEO_QUALITY_MEDIUM,
    VIDEO_QUALITY_HIGH,
    VIDEO_QUALITY_LOSSLESS,
};

enum video_pointer_action {
    VIDEO_POINTER_MOVE,
    VIDEO_POINTER_PRESS,
    VIDEO_POINTER_RELEASE,
    VIDEO_FINGER_MOVE,
    VIDEO_FINGER_PRESS,
    VIDEO_FINGER_RELEASE,
};

struct video_config {
    const char *path; /* its extension chooses the format: .mp4, .webm or .gif */
    int fps;
    enum video_quality quality;
    bool keeps_sheet;    /* whether to keep the thumbnails that video_write_sheet needs */
    int64_t spool_bytes; /* the most disk that waiting pictures may take; 0 for 1 GiB */
    int64_t window_us; /* unless 0, only so much is kept, for video_clip.h; it is never finished */
    double scale;      /* pixels to a unit of the pointer's place; 0 for 1 */
};

struct video_stats {
    int width;
    int height;
    int fps;                 /* less than was asked for, if the format has a limit */
    int64_t frames;          /* in the file */
    int64_t received_frames; /* pictures added */
    int64_t repeated_frames; /* frames that show the same picture as the one before */
    int64_t dropped_frames;  /* pictures lost: too late, undecodable, or with the spool full */
    int64_t skipped_frames;  /* pictures not needed, because they came faster than the frame rate */
    bool has_audio;
    double audio_peak;     /* the loudest sample, 0 to 1 */
    int64_t audio_end_us;  /* where the sound that was added ends, even past the video's end */
    char audio_fault[256]; /* why sound that was added is missing or cut short; "" if it is whole */
    int64_t size_bytes;
    int64_t lost_chapters;      /* those that the file has no room for */
    bool too_large_for_players; /* size and rate pass H.264 level 5.1 */
};

struct video;

/* Checks the name and creates the output, so that a bad path fails before any browser starts. */
struct video *video_open(const struct video_config *config, struct error *err);

/* False for a format that has no sound. */
bool video_takes_sound(const struct video *video);

/* The frame rate: less than was asked for, if the format has a limit. */
int video_fps(const struct video *video);

/* Replaces the `scale` of its config. Before video_start. */
void video_set_scale(struct video *video, double scale);

/* For video_clip.c. NULL without `window_us`. */
struct packet_window *video_window(const struct video *video);

/* Before video_start, for a source that waits for the encoder, which then has the usual priority.
 */
void video_keep_pace(struct video *video);

/* Starts encoding. Odd sizes are padded to even ones; a picture of another size is scaled to fit.
 * With `audio` the file has a sound track, silent wherever no sound was added. */
bool video_start(struct video *video, int width, int height, bool audio, struct error *err);

/* Adds a JPEG or PNG picture that shows from `at_us` on. Pictures may come in any order. The
 * earliest one also fills the time before it, and `at_us` may be negative. */
void video_add_picture(struct video *video, int64_t at_us, const void *image, size_t size);

/* Adds the next bytes of a fragmented MP4 whose audio track has its time zero at `origin_us`. */
void video_add_sound(struct video *video, int64_t origin_us, const void *bytes, size_t size);

/* In place of that stream: adds `count` samples at 48 kHz for the left channel, followed by as many
 * for the right. Stretches come in order, and before video_advance passes their time. */
void video_add_samples(struct video *video, int64_t at_us, const float *samples, size_t count);

/* From `from_us` of that track on, its sound belongs `delay_us` later than it says. Each call
 * replaces the delay of the one before, from a later moment on. */
void video_delay_sound(struct video *video, int64_t from_us, int64_t delay_us);

/* Starts a chapter of an MP4 or WebM file. */
void video_add_chapter(struct video *video, int64_t at_us, const char *name);

/* Draws the pointer into the frames from `at_us` on, as an arrow with its tip at (x, y), or a
 * finger as a dot while it touches. A press also starts a ripple. */
void video_add_pointer(struct video *video, int64_t at_us, enum video_pointer_action action,
                       double x, double y);

/* A locked pointer has no place: it is not drawn, and stays where it was. */
void video_lock_pointer(struct video *video, int64_t at_us, bool locked);

/* Draws a key cap, lit while the key is down; it fades soon after the same key comes up. `key` is a
 * KeyboardEvent's `key` or `code`, or any short label. */
void video_add_key(struct video *video, int64_t at_us, const char *key, bool down);

/* Promises that no picture earlier than `until_us` is still to come, and that the video lasts at
 * least that long. The encoder works up to there, also while the page is still. */
void video_advance(struct video *video, int64_t until_us);

/* Waits until the frames before `at_us` are encoded, or the encoder has failed. */
void video_await_encoder(struct video *video, int64_t at_us, struct wait wait);

/* Fails once the disk or the encoder has, so that the caller can end early. Until video_finish. */
bool video_check(const struct video *video, struct error *err);

/* Ends the video at `duration_us`, waits for the encoder, and gives the file its name. */
bool video_finish(struct video *video, int64_t duration_us, const struct progress *progress,
                  struct video_stats *stats, struct error *err);

/* After video_finish has failed: whether the file was kept all the same, since it plays. */
bool video_kept_unfinished(const struct video *video);

/* After video_finish has succeeded, with `keeps_sheet`: writes a PNG of the moments at which the
 * picture changes. Nothing is decoded again. */
bool video_write_sheet(const struct video *video, const char *png_path, struct error *err);

/* Discards the file unless it was finished. Accepts NULL. */
void video_free(struct video *video);
