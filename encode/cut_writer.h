/* Encodes the stretches that a plan keeps, once, with given settings. Any thread may call it. */
#pragma once

#include "encode/chapters.h"
#include "encode/cut_plan.h"
#include "encode/video_format.h"
#include "util/outfile.h"

struct cut_source {
    const char *path;
    const struct cut_plan *plan;
    const struct chapters *chapters; /* in the cut's time */
    bool has_sound;
    const struct progress *progress;
};

struct cut_settings {
    const struct video_format *format;
    struct video_codec codec;
    struct size size; /* an odd side grows by a pixel */
    int fps;
    int sound_bit_rate; /* 0 for the format's own */
    int64_t max_bytes;  /* 0 for no limit */
};

/* Writes `file`, and leaves it unfinished. Once the file is past `max_bytes` the rest is left out:
 * that is no failure, and `*size_bytes` shows it. */
bool cut_writer_run(const struct cut_source *source, const struct cut_settings *settings,
                    const struct outfile *file, int64_t *size_bytes, struct error *err);
