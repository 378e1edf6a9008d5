/* Repeats a frame of an H.264 stream without the encoder, so that a still page costs next to
 * nothing. A repeat is a few dozen bytes that say "every block is skipped". It takes the place of
 * the reference frame, which it equals, so the encoder's later frames only need to be renumbered.
 *
 * This holds for a stream in Annex B form with CABAC, one reference frame and no B-frames.
 * One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct h264_repeat {
    unsigned macroblocks;
    int number_bits;
    bool has_weights;
    int initial_qp;
    unsigned skip_bits; /* CABAC's code for the skipped blocks: so many zeros, and then */
    unsigned skip_end;  /* these nine bits */
    unsigned number;    /* frame_num of the last frame */
};

/* Reads the encoder's parameter sets. Returns false if the stream is not of the kind above. */
bool h264_repeat_init(struct h264_repeat *repeat, const uint8_t *headers, size_t size);

/* Every frame from the encoder passes through here, to get its number. */
void h264_repeat_renumber(struct h264_repeat *repeat, uint8_t *frame, size_t size);

size_t h264_repeat_max_bytes(const struct h264_repeat *repeat);

/* Writes a frame that repeats the last one, and returns its size. */
size_t h264_repeat_write(struct h264_repeat *repeat, uint8_t *frame);
