/* The kinds of file that we write, and how each is encoded at each quality. */
#pragma once

#include "encode/frame.h"
#include "encode/video.h"

struct video_codec {
    const char *encoder; /* NULL where the format lacks this quality */
    enum AVPixelFormat pixels;
    const char *options;
    int motion_quantiser; /* on the codec's own scale, for blocks that change; 0 if it has none */
    int rest_quantiser;   /* for those that stay */
    int max_quantiser;
};

struct video_format {
    const char *extension;
    const char *muxer;
    const char *muxer_options; /* for a recording */
    const char *whole_options; /* for a file that need not play before it is whole */
    bool fragmented;           /* written in fragments, and indexed at the end: see mp4_index.h */
    int max_fps;
    struct video_codec codecs[VIDEO_QUALITY_LOSSLESS + 1];
    const char *sound_encoder; /* NULL where the format has no sound */
    enum AVSampleFormat samples;
    int sound_bit_rate;
    const char *sound_options;
};

/* Chooses by the name's extension, and checks that the format has the quality. */
const struct video_format *video_format_find(const char *path, enum video_quality quality,
                                             struct error *err);

/* Whether H.264 of this size and rate is beyond level 5.1, where many hardware decoders end. */
bool video_format_passes_level(const struct video_format *format, struct size size, int fps);

/* Checks that the installed FFmpeg has the encoders. */
bool video_format_check(const struct video_format *format, enum video_quality quality, bool audio,
                        struct error *err);
