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
};

/* A PNG that is being read. */
struct band {
    png_structp png;
    png_infop info;
    const uint8_t *bytes;
    size_t bytes_left;
    uint8_t *row;
    struct error *err;
};

struct png_stitcher *png_stitcher_new(struct outfile *out, int width, int height, struct error *err)
{
    struct png_writer *writer = png_writer_new(out, width, height, err);
    if (!writer)
        return NULL;
    struct png_stitcher *stitcher = xalloc(sizeof *stitcher);
    *stitcher = (struct png_stitcher){writer, width, height};
    return stitcher;
}

static void on_error(png_structp png, const char *message)
{
    struct band *band = png_get_error_ptr(png);
    error_record(band->err, ERROR_BROWSER, 0, "cannot read a part of the screenshot: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    struct band *band = png_get_io_ptr(png);
    if (size > band->bytes_left)
        png_error(png, "it is cut short");
    memcpy(bytes, band->bytes, size);
    band->bytes += size;
    band->bytes_left -= size;
}

static void read_header(struct band *band)
{
    png_set_read_fn(band->png, band, on_read);
    png_read_info(band->png, band->info);
    if (png_get_interlace_type(band->png, band->info) != PNG_INTERLACE_NONE)
        png_error(band->png, "it is interlaced");
    png_set_expand(band->png);
    png_set_strip_16(band->png);
    png_set_strip_alpha(band->png);
    png_set_gray_to_rgb(band->png);
    png_read_update_info(band->png, band->info);
}

static bool copy_rows(struct png_stitcher *stitcher, struct band *band, int rows)
{
    read_header(band);
    size_t width = png_get_image_width(band->png, band->info);
    int height = (int)png_get_image_height(band->png, band->info);
    uint8_t *row = band->row = xalloc(MAX(width, (size_t)stitcher->width) * PIXEL_BYTES);
    for (int y = 0; y < rows; y++) {
        if (y < height)
            png_read_row(band->png, row, NULL);
        for (size_t x = width; x < (size_t)stitcher->width; x++)
            memcpy(row + x * PIXEL_BYTES, row + (width - 1) * PIXEL_BYTES, PIXEL_BYTES);
        if (!png_writer_add(stitcher->writer, row, band->err))
            return false;
        stitcher->rows_left--;
    }
    return true;
}

/* libpng's errors jump here. */
static bool try_copy_rows(struct png_stitcher *stitcher, struct band *band, int rows)
{
    if (setjmp(png_jmpbuf(band->png)))
        return false;
    return copy_rows(stitcher, band, rows);
}

bool png_stitcher_add(struct png_stitcher *stitcher, const void *png, size_t size, int rows,
                      struct error *err)
{
    if (rows > stitcher->rows_left)
        return error_set(err, ERROR_BROWSER, "the screenshot has %d rows too many",
                         rows - stitcher->rows_left);
    struct band band = {.bytes = png, .bytes_left = size, .err = err};
    band.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &band, on_error, on_warning);
    band.info = png_create_info_struct(band.png);
    if (!band.info)
        abort();
    bool ok = try_copy_rows(stitcher, &band, rows);
    png_destroy_read_struct(&band.png, &band.info, NULL);
    free(band.row);
    return ok;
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
    free(stitcher);
}
