/* Pictures and sound for the tests of encode/, and what the ffmpeg command finds in their output.
 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "encode/frame.h"
#include "encode/video.h"
#include "util/buffer.h"

/* cmocka fixtures: a test runs in an empty folder of its own. */
int media_enter_folder(void **state);
int media_leave_folder(void **state);
#define MEDIA_TEST(test) \
    cmocka_unit_test_setup_teardown(test, media_enter_folder, media_leave_folder)

int media_count_files(void);

/* A number below `limit`, from a sequence that `*seed` fixes. */
int media_random(uint64_t *seed, int limit);

/* An RGB24 picture of one colour, 0xRRGGBB. */
AVFrame *media_plain(struct size size, uint32_t rgb);
AVFrame *media_noise(struct size size, uint64_t seed);

/* These free `picture`. */
struct buffer media_jpeg_take(AVFrame *picture);
struct buffer media_png_take(AVFrame *picture);

/* What a shell command prints. It must succeed. */
struct buffer media_run(const char *format, ...) PRINTF_LIKE(1, 2);

/* Every frame of a file, as RGB. The decoder must have no complaint. */
struct media_film {
    struct size size;
    int count;
    struct buffer pixels;
};

struct media_film media_watch(const char *path, struct size size);
const uint8_t *media_pixel(const struct media_film *film, int frame, int x, int y);

/* The largest difference in a channel. */
int media_color_error(const uint8_t *pixel, uint32_t rgb);

/* Asserts what ffprobe prints for `-show_entries ENTRIES`: values with commas and newlines. */
void media_assert_probe(const char *path, const char *entries, const char *expected);

/* Opens and starts a video. */
struct video *media_start(struct video_config config, struct size size, bool audio);

void media_add_plain(struct video *video, int64_t at_us, struct size size, uint32_t rgb);

/* Finishes the video, which must succeed, and frees it. */
struct video_stats media_finish_take(struct video *video, int64_t duration_us);
