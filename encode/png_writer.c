#include "encode/png_writer.h"

#include <png.h>

#include "util/mem.h"

struct png_writer {
    struct outfile *out;
    png_structp png;
    png_infop info;
    int rows_left;
    struct error failure;
};

static void on_error(png_structp png, const char *message)
{
    struct png_writer *writer = png_get_error_ptr(png);
    error_record(&writer->failure, ERROR_SYSTEM, 0, "cannot write %s: %s",
                 outfile_path(writer->out), message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void on_write(png_structp png, png_bytep bytes, size_t size)
{
    struct png_writer *writer = png_get_io_ptr(png);
    if (!outfile_write(writer->out, bytes, size, &writer->failure))
        png_longjmp(png, 1);
}

static void on_flush(png_structp png)
{
    (void)png;
}

static bool write_header(struct png_writer *writer, int width, int height, struct error *err)
{
    if (setjmp(png_jmpbuf(writer->png)))
        return error_forward(err, &writer->failure);
    png_set_write_fn(writer->png, writer, on_write, on_flush);
    png_set_user_limits(writer->png, PNG_USER_WIDTH_MAX, PNG_UINT_31_MAX);
    /* Most rows of a page resemble the one above. Trying every filter is several times slower. */
    png_set_filter(writer->png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(writer->png, 3);
    png_set_IHDR(writer->png, writer->info, width, height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(writer->png, writer->info);
    return true;
}

struct png_writer *png_writer_new(struct outfile *out, int width, int height, struct error *err)
{
    struct png_writer *writer = xalloc(sizeof *writer);
    writer->out = out;
    writer->rows_left = height;
    writer->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, writer, on_error, on_warning);
    writer->info = png_create_info_struct(writer->png);
    if (!writer->info)
        abort();
    if (write_header(writer, width, height, err))
        return writer;
    png_writer_free(writer);
    return NULL;
}

bool png_writer_add(struct png_writer *writer, const uint8_t *row, struct error *err)
{
    if (writer->failure.code)
        return error_forward(err, &writer->failure);
    if (setjmp(png_jmpbuf(writer->png)))
        return error_forward(err, &writer->failure);
    png_write_row(writer->png, row);
    if (--writer->rows_left == 0)
        png_write_end(writer->png, NULL);
    return true;
}

void png_writer_free(struct png_writer *writer)
{
    if (!writer)
        return;
    png_destroy_write_struct(&writer->png, &writer->info);
    free(writer);
}

bool png_writer_save(struct outfile *out, const uint8_t *pixels, ptrdiff_t stride, int width,
                     int height, struct error *err)
{
    struct png_writer *writer = png_writer_new(out, width, height, err);
    bool ok = writer;
    for (int y = 0; ok && y < height; y++)
        ok = png_writer_add(writer, pixels + y * stride, err);
    png_writer_free(writer);
    return ok && outfile_finish(out, err);
}
