/* Turns decoded sound of any rate and layout into ours. Start one as {0}. One thread at a time. */
#pragma once

#include "encode/sound_encoder.h"

struct sound_converter {
    struct SwrContext *context;
    AVFrame *result;
    int64_t next_start;
};

/* `at_us` is the frame's time. The samples stay the converter's, until the next call. */
bool sound_converter_run(struct sound_converter *converter, const AVFrame *frame, int64_t at_us,
                         struct sound *sound, struct error *err);

void sound_converter_free(struct sound_converter *converter);
