/* Holds a few YUV420P frames back, to tell of each block of a frame whether it is in motion or will
 * stay as it is. The encoder can then spend its bits on what a viewer has the time to read. Blocks
 * are compared exactly: they lie on JPEG's grid, so one that the page left alone has not changed by
 * a bit. One thread at a time. */
#pragma once

#include "encode/frame.h"

#define LOOKAHEAD_BLOCK 16
#define LOOKAHEAD_MAX_FRAMES 7

enum block_state {
    BLOCK_MOVING,   /* it changes within the frames that are held back */
    BLOCK_SETTLING, /* it has just changed, and stays so */
    BLOCK_RESTING,  /* it is as in the frame before, and stays so */
};

/* Valid until the next push. */
struct lookahead_frame {
    AVFrame *picture;
    struct size blocks;    /* how many across and down */
    const uint8_t *states; /* an enum block_state for each, row by row */
    double changed_share;  /* of the blocks, from 0 to 1 */
    double settling_share;
};

struct lookahead;

/* Holds back `depth` frames, from 0 to LOOKAHEAD_MAX_FRAMES. */
struct lookahead *lookahead_new(struct size size, int depth);

/* Copies the next frame; NULL repeats the last. Returns whether that lets an earlier one out. */
bool lookahead_push(struct lookahead *lookahead, const AVFrame *picture,
                    struct lookahead_frame *out);

/* After the last push: lets the next of the held frames out, if one is left. */
bool lookahead_drain(struct lookahead *lookahead, struct lookahead_frame *out);

/* Accepts NULL. */
void lookahead_free(struct lookahead *lookahead);
