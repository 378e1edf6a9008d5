/* What is in a video file, found by decoding all of it. Any thread may call these. */
#pragma once

#include "util/mem.h"
#include "util/progress.h"

struct video_span {
    int64_t start_us;
    int64_t end_us;
};

typedef VECTOR(struct video_span) video_spans;

struct video_chapter {
    int64_t at_us;
    char *name;
};

struct video_info {
    int width;
    int height;
    int64_t duration_us;
    int64_t size_bytes;
    const char *codec;
    int64_t frames;
    int64_t distinct_frames;
    int64_t damaged_packets;
    video_spans freezes;
    const char *audio_codec; /* NULL without a sound track */
    double audio_peak;       /* 0 to 1 */
    video_spans sounds;
    video_spans silences;
    VECTOR(struct video_chapter) chapters;
};

/* A freeze or a silence counts from a length of `min_gap_us`. Free `info` also after a failure. */
bool video_info_read(const char *path, int64_t min_gap_us, const struct progress *progress,
                     struct video_info *info, struct error *err);

void video_info_free(struct video_info *info);
