#include "encode/png_stitcher.h"

#include <png.h>
#include <string.h>
#include <sys/param.h>

#include "encode/png_writer.h"
#include "util/mem.h"

#define PIXEL_BYTES 3

struct png_stitcher {
    struct png_writer *writer;
    int width;
    int rows_left;
    struct buffer band;
    int band_columns; /* filled so far */
};

/* A PNG that is being read. */
struct tile {
    png_structp png;
    png_infop info;
    const uint8_t *bytes;
    size_t bytes_left;
    uint8_t *row;
    int columns;
    int rows;
    struct error *err;
};

struct png_stitcher *png_stitcher_new(struct outfile *out, int width, int height, struct error *err)
{
    struct png_writer *writer = png_writer_new(out, width, height, err);
    if (!writer)
        return NULL;
    struct png_stitcher *stitcher = xalloc(sizeof *stitcher);
    *stitcher = (struct png_stitcher){.writer = writer, .width = width, .rows_left = height};
    return stitcher;
}

static void on_error(png_structp png, const char *message)
{
    struct tile *tile = png_get_error_ptr(png);
    error_record(tile->err, ERROR_BROWSER, 0, "cannot read a part of the screenshot: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    struct tile *tile = png_get_io_ptr(png);
    if (size > tile->bytes_left)
        png_error(png, "it is cut short");
    memcpy(bytes, tile->bytes, size);
    tile->bytes += size;
    tile->bytes_left -= size;
}

static void read_header(struct tile *tile)
{
    png_set_read_fn(tile->png, tile, on_read);
    png_read_info(tile->png, tile->info);
    if (png_get_interlace_type(tile->png, tile->info) != PNG_INTERLACE_NONE)
        png_error(tile->png, "it is interlaced");
    png_set_expand(tile->png);
    png_set_strip_16(tile->png);
    png_set_strip_alpha(tile->png);
    png_set_gray_to_rgb(tile->png);
    png_read_update_info(tile->png, tile->info);
}

static void copy_rows(struct png_stitcher *stitcher, struct tile *tile)
{
    read_header(tile);
    size_t width = png_get_image_width(tile->png, tile->info);
    int height = (int)png_get_image_height(tile->png, tile->info);
    size_t columns = tile->columns;
    uint8_t *row = tile->row = xalloc(MAX(width, columns) * PIXEL_BYTES);
    for (int y = 0; y < tile->rows; y++) {
        if (y < height)
            png_read_row(tile->png, row, NULL);
        for (size_t x = width; x < columns; x++)
            memcpy(row + x * PIXEL_BYTES, row + (width - 1) * PIXEL_BYTES, PIXEL_BYTES);
        size_t at = (size_t)y * stitcher->width + stitcher->band_columns;
        memcpy(stitcher->band.data + at * PIXEL_BYTES, row, columns * PIXEL_BYTES);
    }
}

/* libpng's errors jump here. */
static bool try_copy_rows(struct png_stitcher *stitcher, struct tile *tile)
{
    if (setjmp(png_jmpbuf(tile->png)))
        return false;
    copy_rows(stitcher, tile);
    return true;
}

static bool write_band(struct png_stitcher *stitcher, int rows, struct error *err)
{
    size_t row_bytes = (size_t)stitcher->width * PIXEL_BYTES;
    stitcher->band_columns = 0;
    stitcher->rows_left -= rows;
    for (int y = 0; y < rows; y++) {
        if (!png_writer_add(stitcher->writer, (uint8_t *)stitcher->band.data + y * row_bytes, err))
            return false;
    }
    return true;
}

bool png_stitcher_add(struct png_stitcher *stitcher, const void *png, size_t size, int columns,
                      int rows, struct error *err)
{
    size_t band_bytes = (size_t)stitcher->width * rows * PIXEL_BYTES;
    if (rows > stitcher->rows_left)
        return error_set(err, ERROR_BROWSER, "the screenshot has %d rows too many",
                         rows - stitcher->rows_left);
    if (stitcher->band_columns == 0) {
        buffer_truncate(&stitcher->band, 0);
        buffer_reserve(&stitcher->band, band_bytes);
        buffer_commit(&stitcher->band, band_bytes);
    }
    if (columns > stitcher->width - stitcher->band_columns || band_bytes != stitcher->band.size)
        return error_set(err, ERROR_BROWSER, "a part of the screenshot does not fit its band");
    struct tile tile = {
        .bytes = png, .bytes_left = size, .columns = columns, .rows = rows, .err = err};
    tile.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &tile, on_error, on_warning);
    tile.info = png_create_info_struct(tile.png);
    if (!tile.info)
        abort();
    bool ok = try_copy_rows(stitcher, &tile);
    png_destroy_read_struct(&tile.png, &tile.info, NULL);
    free(tile.row);
    if (ok)
        stitcher->band_columns += columns;
    return ok && (stitcher->band_columns < stitcher->width || write_band(stitcher, rows, err));
}

bool png_stitcher_finish(struct png_stitcher *stitcher, struct error *err)
{
    return stitcher->rows_left == 0 ||
           error_set(err, ERROR_BROWSER, "the screenshot lacks %d rows", stitcher->rows_left);
}

void png_stitcher_free(struct png_stitcher *stitcher)
{
    if (!stitcher)
        return;
    png_writer_free(stitcher->writer);
    buffer_free(&stitcher->band);
    free(stitcher);
}
