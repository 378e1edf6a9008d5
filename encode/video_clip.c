#include "encode/video_clip.h"

#include "encode/packet_window.h"
#include "encode/video_stills.h"

struct video_clip {
    struct packet_window *window;
    int fps;
    int64_t from_us, to_us;
    struct chapters chapters;
};

struct video_clip *video_clip_new(struct video *video, int64_t from_us)
{
    struct video_clip *clip = xalloc(sizeof *clip);
    clip->window = video_window(video);
    clip->fps = video_fps(video);
    clip->from_us = packet_window_hold(clip->window, from_us);
    return clip;
}

int64_t video_clip_start_us(const struct video_clip *clip)
{
    return clip->from_us;
}

void video_clip_add_chapter(struct video_clip *clip, int64_t at_us, const char *name)
{
    chapters_add(&clip->chapters, at_us, name);
}

void video_clip_end(struct video_clip *clip, int64_t to_us)
{
    if (clip->to_us)
        return;
    /* With a whole last frame. */
    int64_t frames = (to_us * clip->fps + SECOND_US - 1) / SECOND_US;
    clip->to_us = frames * SECOND_US / clip->fps;
    packet_window_await(clip->window, clip->to_us);
}

bool video_clip_write(const struct video_clip *clip, const char *path, struct video_stats *stats,
                      struct error *err)
{
    *stats = (struct video_stats){.fps = clip->fps};
    struct outfile *file = outfile_open(path, OUTFILE_PLAIN, err);
    bool ok = file && packet_window_write(clip->window, clip->from_us, clip->to_us, &clip->chapters,
                                          file, stats, err);
    outfile_free(file);
    return ok;
}

bool video_clip_write_sheet(const struct video_clip *clip, const char *path, const char *png_path,
                            struct error *err)
{
    /* Decoding every frame of a minute would take longer than all the rest of a save. */
    int64_t keys_until_us =
        clip->to_us - clip->from_us - 2 * packet_window_key_interval_us(clip->window);
    return video_stills_quick_sheet(path, VIDEO_BUNDLE_SHEET_MOMENTS, keys_until_us, png_path, err);
}

void video_clip_free(struct video_clip *clip)
{
    if (!clip)
        return;
    packet_window_release(clip->window);
    chapters_free(&clip->chapters);
    free(clip);
}
