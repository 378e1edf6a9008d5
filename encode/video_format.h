/* The kinds of file that we write, and how each is encoded at each quality. */
#pragma once

#include "encode/ffmpeg.h"
#include "encode/video.h"

struct video_codec {
    const char *encoder; /* NULL where the format lacks this quality */
    enum AVPixelFormat pixels;
    const char *options;
};

struct video_format {
    const char *extension;
    const char *muxer;
    const char *muxer_options;
    bool fragmented; /* written in fragments, and indexed at the end: see mp4_index.h */
    int max_fps;
    struct video_codec codecs[VIDEO_QUALITY_LOSSLESS + 1];
    const char *sound_encoder; /* NULL where the format has no sound */
    enum AVSampleFormat samples;
    const char *sound_options;
};

/* Chooses by the name's extension, and checks that the format has the quality. */
const struct video_format *video_format_find(const struct video_config *config, struct error *err);

/* Checks that the installed FFmpeg has the encoders. */
bool video_format_check(const struct video_format *format, enum video_quality quality, bool audio,
                        struct error *err);
