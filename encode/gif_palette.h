/* Reduces frames to what a GIF holds. Each frame gets a palette of its own, for only the pixels
 * that changed; the rest are transparent, and show the frame before. One thread at a time. */
#pragma once

#include "encode/frame.h"

struct gif_palette;

struct gif_palette *gif_palette_new(struct size size);

/* Turns the next RGB24 frame into a PAL8 one, which stays the palette's. */
AVFrame *gif_palette_reduce(struct gif_palette *palette, const AVFrame *frame);

/* FFmpeg's encoder takes transparent pixels for holes, and asks players to wipe such a frame before
 * the next. This makes an encoded frame stay instead. */
void gif_palette_keep_frame(AVPacket *packet);

void gif_palette_free(struct gif_palette *palette);
