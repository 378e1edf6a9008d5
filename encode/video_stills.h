/* Pictures from a video file, as PNG files. Any thread may call these. */
#pragma once

#include "encode/video.h"

#define VIDEO_SHEET_MAX_MOMENTS 48

struct video_still {
    int width;
    int height;
    int count; /* of the moments that it shows */
    int64_t at_us[VIDEO_SHEET_MAX_MOMENTS];
};

/* Writes a contact sheet of up to `count` moments (two or more) at which the picture changes. */
bool video_stills_sheet(const char *path, int count, const char *png_path,
                        const struct progress *progress, struct video_still *still,
                        struct error *err);

/* The same, but up to the first key frame from `keys_until_us` on, it looks only at key frames. */
bool video_stills_quick_sheet(const char *path, int count, int64_t keys_until_us,
                              const char *png_path, struct error *err);

/* Writes the frame that shows at `at_us`, at its full size. */
bool video_stills_frame(const char *path, int64_t at_us, const char *png_path,
                        const struct progress *progress, struct video_still *still,
                        struct error *err);
