/* Makes a shorter or smaller video of an MP4, WebM or GIF file. Any thread may call it. */
#pragma once

#include "util/progress.h"

/* A time or a limit of 0 is none. */
struct video_cut {
    const char *path;
    char *output_path; /* its extension chooses the format */
    int64_t from_us;
    int64_t to_us;
    int64_t max_freeze_us;
    int64_t max_bytes;
};

struct video_cut_result {
    int width;
    int height;
    int fps;
    int64_t duration_us;
    int64_t size_bytes;
    int shortened_count; /* of waits */
    bool reduced;        /* whether the picture had to get coarser for `max_bytes` */
};

bool video_cut_write(const struct video_cut *cut, const struct progress *progress,
                     struct video_cut_result *result, struct error *err);
