/* The video of a bundle that is saved from --keep-last: a clip of the rolling capture's. */
#include "capture/sources/source.h"
#include "encode/video_clip.h"
#include "util/json_value.h"

struct kept_video {
    struct capture *capture;
    struct source_file file;
};

static bool kept_video_open(void *self, struct capture *capture, struct source_file file,
                            struct error *err)
{
    (void)err;
    *(struct kept_video *)self = (struct kept_video){capture, file};
    return true;
}

/* The clip starts at a key frame, and so does all else that is saved with it. */
static void kept_video_stop(void *self)
{
    struct capture *capture = ((struct kept_video *)self)->capture;
    const struct capture *rolling = capture->rolling;
    capture->clip = video_clip_new(rolling->video, capture->start_us - rolling->start_us);
    capture->start_us = rolling->start_us + video_clip_start_us(capture->clip);
}

/* The encoder is a second behind. Where it goes on anyway, that wait is left until the finish, and
 * other work is done first. */
static bool kept_video_collect(void *self, struct error *err)
{
    const struct capture *capture = ((struct kept_video *)self)->capture;
    if (!video_check(capture->rolling->video, err))
        return false;
    if (capture->ends_rolling)
        video_clip_end(capture->clip, capture->end_us - capture->rolling->start_us);
    return true;
}

static bool kept_video_finish(void *self, cJSON **artifact, struct error *err)
{
    const struct kept_video *kept = self;
    const struct capture *capture = kept->capture;
    struct video_stats stats;
    video_clip_end(capture->clip, capture->end_us - capture->rolling->start_us);
    if (!video_clip_write(capture->clip, kept->file.path, &stats, err))
        return false;
    if (stats.dropped_frames)
        log_queue_write(capture->log_queue, LINE_NOTE,
                        "%s lacks %lld pictures that the encoder had no time for; a lower "
                        "--record-fps spares it",
                        kept->file.shown, (long long)stats.dropped_frames);
    json_set(artifact,
             "width:%d,height:%d,fps:%d,durationMs:%.3f,frames:%lld,droppedFrames:%lld,hasAudio:%i",
             stats.width, stats.height, stats.fps, 1000.0 * (double)stats.frames / stats.fps,
             (long long)stats.frames, (long long)stats.dropped_frames, stats.has_audio);
    return true;
}

static void kept_video_free(void *self)
{
    video_clip_free(((struct kept_video *)self)->capture->clip);
}

const struct source_type kept_video_source = {
    .name = "record",
    .last_paints = 1,
    .size = sizeof(struct kept_video),
    .open = kept_video_open,
    .stop = kept_video_stop,
    .collect = kept_video_collect,
    .finish = kept_video_finish,
    .free = kept_video_free,
};
