/* Joins PNG tiles into one PNG: left to right into a band, and bands from top to bottom. It holds
 * one band, so the height of the result costs no memory. One thread at a time. */
#pragma once

#include "util/outfile.h"

struct png_stitcher;

/* Writes to `out`, which the caller finishes and frees. */
struct png_stitcher *png_stitcher_new(struct outfile *out, int width, int height,
                                      struct error *err);

/* Adds the next tile, `columns` by `rows` from the corner of a PNG. The tiles of a band have the
 * same rows. A PNG that is a little too small or too large, as rounding at a fractional scale makes
 * it, is cropped or has its edge repeated. */
bool png_stitcher_add(struct png_stitcher *stitcher, const void *png, size_t size, int columns,
                      int rows, struct error *err);

/* Fails unless all rows were added. */
bool png_stitcher_finish(struct png_stitcher *stitcher, struct error *err);

void png_stitcher_free(struct png_stitcher *stitcher);
