/* tabcap.h's encoder. */
#include "capture/library/common.h"

struct tabcap_video {
    struct video *video;
};

tabcap_video *tabcap_video_open(const char *path, int width, int height,
                                const tabcap_options *options, tabcap_error *error)
{
    struct error err = {0};
    struct library_call call;
    tabcap_video *video = xalloc(sizeof *video);
    if (library_call_init(&call, &run_option_group, options, &err)) {
        const struct run_options *run = call.own.fields;
        video->video =
            video_open(&(struct video_config){path, run->record_fps, run->record_quality}, &err);
    }
    library_call_free(&call);
    if (!video->video || !video_start(video->video, width, height, false, &err)) {
        tabcap_video_free(video);
        video = NULL;
    }
    library_report(&err, error);
    return video;
}

void tabcap_video_add_picture(tabcap_video *video, int64_t at_us, const void *image,
                              size_t size_bytes)
{
    video_add_picture(video->video, at_us, image, size_bytes);
    video_advance(video->video, at_us);
}

void tabcap_video_add_chapter(tabcap_video *video, int64_t at_us, const char *name)
{
    video_add_chapter(video->video, at_us, name);
}

bool tabcap_video_finish(tabcap_video *video, int64_t duration_us, tabcap_error *error)
{
    struct error err = {0};
    struct video_stats stats;
    video_finish(video->video, duration_us, NULL, &stats, &err);
    return library_report(&err, error);
}

void tabcap_video_free(tabcap_video *video)
{
    if (video)
        video_free(video->video);
    free(video);
}
