/* Turns JPEG and PNG pictures into frames of one format and size. One thread at a time. */
#pragma once

#include "encode/frame.h"
#include "encode/spool.h"

struct picture_decoder;

enum picture_outcome {
    PICTURE_NEW,
    PICTURE_SAME,   /* byte for byte the one before, so it was not decoded */
    PICTURE_BROKEN, /* the frame stays as it was */
};

/* `format` is YUV420P or RGB24. The frames have `size` rounded up to even numbers. */
struct picture_decoder *picture_decoder_new(const struct spool *spool, enum AVPixelFormat format,
                                            struct size size);

/* Decodes a picture from the spool. */
enum picture_outcome picture_decoder_run(struct picture_decoder *decoder,
                                         const struct spool_record *record);

/* Starts on a picture in another thread. The next picture_decoder_run must be for that one. */
void picture_decoder_prepare(struct picture_decoder *decoder, const struct spool_record *record);

/* What was wrong with the first broken picture; NULL if there was none. */
const char *picture_decoder_fault(const struct picture_decoder *decoder);

/* The last good picture, which stays the decoder's; NULL before the first. */
AVFrame *picture_decoder_frame(const struct picture_decoder *decoder);

void picture_decoder_free(struct picture_decoder *decoder);
