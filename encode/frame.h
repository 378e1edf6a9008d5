/* Small jobs on decoded pictures. Ours are RGB24, or planar 4:2:0 with 8 bits a sample. */
#pragma once

#include "encode/ffmpeg.h"

#define FRAME_MAX_SIDE 8192

/* For decoders: refuses pictures of more than FRAME_MAX_SIDE squared. */
#define FRAME_LIMIT_OPTION "max_pixels=67108864"

struct size {
    int width;
    int height;
};

/* The largest size of the same shape that fits in `box`: at least 1 by 1. */
struct size size_fit(struct size size, struct size box);

/* A black picture. Both kinds of YUV have BT.601's matrix: YUVJ420P in full range, as in JPEG,
 * and YUV420P in video range. */
AVFrame *frame_new(enum AVPixelFormat format, struct size size);

void frame_free(AVFrame *frame);

struct size frame_size(const AVFrame *frame);

/* Copies `part` to (x, y) of a picture of the same format that has room for it. In 4:2:0, x and y
 * are even. */
void frame_paste(AVFrame *frame, const AVFrame *part, int x, int y);

/* Copies a YUVJ420P picture into the top left of a YUV420P one that is at least as large. It is
 * several times quicker than a scaler. */
void frame_narrow_range(AVFrame *frame, const AVFrame *jpeg);

/* Makes `*kept`, which may be NULL at first, a copy of a picture of the same format and size. */
void frame_keep(AVFrame **kept, const AVFrame *frame);

/* Fills the last column and row from their neighbours, where `used` is one short of them. */
void frame_repeat_edges(AVFrame *frame, struct size used);

/* How a stored picture is turned for showing: first the swap, then the mirrors. */
struct turn {
    bool swaps_axes;
    bool mirrors_x;
    bool mirrors_y;
};

/* Makes `*turned`, which may be NULL at first, the picture as it is to be shown. */
void frame_turn(AVFrame **turned, const AVFrame *frame, struct turn turn);

/* Whether two pictures of one format and size are the same in every bit. */
bool frame_equals(const AVFrame *a, const AVFrame *b);

/* Whether two such pictures differ by no more than a text caret. */
bool frame_differs_by_caret(const AVFrame *a, const AVFrame *b);

/* The share, 0 to 1, of small blocks in which two pictures of one format and size differ by more
 * than compression explains. */
double frame_difference(const AVFrame *a, const AVFrame *b);

/* Whether frame_difference is above 0; quicker. */
bool frame_differs(const AVFrame *a, const AVFrame *b);

/* Converts pictures of any format and size. Start one as {0}. One thread at a time. */
struct scaler {
    struct SwsContext *context;
    AVFrame *result;
};

/* Returns a picture that stays the scaler's, valid until the next call. */
const AVFrame *scaler_run(struct scaler *scaler, const AVFrame *source, enum AVPixelFormat format,
                          struct size size, struct error *err);

void scaler_free(struct scaler *scaler);
