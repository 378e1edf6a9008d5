#include <png.h>
#include <string.h>
#include <sys/param.h>

#include "encode/png_stitcher.h"
#include "tests/unit/media.h"

/* Adds tiles of noise that are up to two pixels off each way, and notes what should come of them.
 */
static void add_band(struct png_stitcher *stitcher, int width, int rows, uint64_t *seed,
                     struct buffer *expected)
{
    size_t band_bytes = (size_t)width * rows * 3;
    char *band = buffer_reserve(expected, band_bytes);
    for (int left = 0, columns; left < width; left += columns) {
        columns = 1 + media_random(seed, width - left);
        struct size size = {columns + media_random(seed, 5) - 2, rows + media_random(seed, 5) - 2};
        size = (struct size){MAX(size.width, 1), MAX(size.height, 1)};
        AVFrame *tile = media_noise(size, *seed);
        for (int y = 0; y < rows; y++) {
            const uint8_t *row = tile->data[0] + MIN(y, size.height - 1) * tile->linesize[0];
            for (int x = 0; x < columns; x++)
                memcpy(band + (y * width + left + x) * 3, row + MIN(x, size.width - 1) * 3, 3);
        }
        struct buffer png = media_png_take(tile);
        assert_true(png_stitcher_add(stitcher, png.data, png.size, columns, rows, NULL));
        buffer_free(&png);
    }
    buffer_commit(expected, band_bytes);
}

static void assert_png(const char *path, int width, const struct buffer *expected)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, path));
    assert_int_equal(image.width, width);
    assert_int_equal(PNG_IMAGE_SIZE(image), expected->size);
    struct buffer pixels = {0};
    assert_true(
        png_image_finish_read(&image, NULL, buffer_reserve(&pixels, expected->size), 0, NULL));
    assert_memory_equal(pixels.data, expected->data, expected->size);
    buffer_free(&pixels);
}

static void any_bands_give_every_row_once_and_in_order(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int round = 0; round < 100; round++) {
        int width = 1 + media_random(&seed, 70);
        int height = 1 + media_random(&seed, 200);
        struct buffer expected = {0};
        struct outfile *out = outfile_open("page.png", OUTFILE_PLAIN, NULL);
        struct png_stitcher *stitcher = png_stitcher_new(out, width, height, NULL);
        for (int left = height, rows; left > 0; left -= rows) {
            rows = 1 + media_random(&seed, left);
            add_band(stitcher, width, rows, &seed, &expected);
        }
        assert_true(png_stitcher_finish(stitcher, NULL) && outfile_finish(out, NULL));
        assert_png("page.png", width, &expected);
        png_stitcher_free(stitcher);
        outfile_free(out);
        buffer_free(&expected);
    }
}

static void bands_of_any_pixel_format_are_read(void **state)
{
    (void)state;
    static const char *const formats[] = {"rgba", "gray", "rgb48be", "monob"};
    struct buffer expected = {0};
    struct outfile *out = outfile_open("page.png", OUTFILE_PLAIN, NULL);
    struct png_stitcher *stitcher = png_stitcher_new(out, 8, 8, NULL);
    for (int i = 0; i < 4; i++) {
        struct buffer png =
            media_run("ffmpeg -nostdin -v error -f lavfi -i color=white:8x2,format=rgb24 "
                      "-frames:v 1 -pix_fmt %s -c:v png -f image2pipe -",
                      formats[i]);
        assert_true(png_stitcher_add(stitcher, png.data, png.size, 8, 2, NULL));
        buffer_free(&png);
    }
    assert_true(png_stitcher_finish(stitcher, NULL) && outfile_finish(out, NULL));
    for (int i = 0; i < 8 * 8 * 3; i++)
        buffer_putc(&expected, (char)255);
    assert_png("page.png", 8, &expected);
    png_stitcher_free(stitcher);
    outfile_free(out);
    buffer_free(&expected);
}

static void wrong_bands_are_errors(void **state)
{
    (void)state;
    struct error errors[4] = {0};
    struct buffer png = media_png_take(media_noise((struct size){20, 20}, 1));
    struct outfile *out = outfile_open("page.png", OUTFILE_PLAIN, NULL);
    struct png_stitcher *stitcher = png_stitcher_new(out, 20, 30, NULL);
    assert_false(png_stitcher_finish(stitcher, &errors[0]));
    assert_false(png_stitcher_add(stitcher, png.data, png.size, 20, 31, &errors[1]));
    assert_false(png_stitcher_add(stitcher, "this is not a PNG", 17, 20, 20, &errors[2]));
    assert_false(png_stitcher_add(stitcher, png.data, png.size / 2, 20, 20, &errors[3]));
    assert_non_null(strstr(errors[0].message, "lacks 30 rows"));
    assert_non_null(strstr(errors[1].message, "1 rows too many"));
    assert_non_null(strstr(errors[2].message, "Not a PNG"));
    assert_non_null(strstr(errors[3].message, "cut short"));
    png_stitcher_free(stitcher);
    outfile_free(out);
    buffer_free(&png);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEDIA_TEST(any_bands_give_every_row_once_and_in_order),
        MEDIA_TEST(bands_of_any_pixel_format_are_read),
        MEDIA_TEST(wrong_bands_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
