/* Writes an RGB PNG a row at a time. One thread at a time. */
#pragma once

#include <stdint.h>

#include "util/outfile.h"

struct png_writer;

/* Writes to `out`, which the caller finishes and frees. */
struct png_writer *png_writer_new(struct outfile *out, int width, int height, struct error *err);

/* Adds the next row, of three bytes a pixel. The last one ends the PNG. */
bool png_writer_add(struct png_writer *writer, const uint8_t *row, struct error *err);

void png_writer_free(struct png_writer *writer);

/* Writes a whole picture whose rows are `stride` bytes apart, and finishes `out`. */
bool png_writer_save(struct outfile *out, const uint8_t *pixels, ptrdiff_t stride, int width,
                     int height, struct error *err);
