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
    int64_t shortest_frame_us; /* these three are 0 with a single frame */
    int64_t longest_frame_us;
    int64_t spread_us; /* from the first frame to the last */
    video_spans freezes;
    video_spans stills;      /* like freezes, but a blinking caret does not end one */
    const char *audio_codec; /* NULL without a sound track */
    double audio_peak;       /* 0 to 1 */
    video_spans sounds;
    video_spans silences;
    VECTOR(struct video_chapter) chapters;
};

/* A freeze or a silence counts from a length of `min_gap_us`. Free `info` also after a failure. */
bool video_info_read(const char *path, int64_t min_gap_us, const struct progress *progress,
                     struct video_info *info, struct error *err);

/* Decodes only a part, from the key frame before it. The video then seems to end with the part. */
bool video_info_read_part(const char *path, struct video_span part, int64_t min_gap_us,
                          const struct progress *progress, struct video_info *info,
                          struct error *err);

void video_info_free(struct video_info *info);
