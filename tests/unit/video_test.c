/* The pictures of a video. */
#include <string.h>

#include "encode/h264_repeat.h"
#include "tests/unit/media.h"
#include "util/mem.h"

#define RED 0xFF0000
#define GREEN 0x00FF00
#define BLUE 0x0000FF

static const struct size SIZE = {96, 64};

static struct video_config medium(const char *path, int fps)
{
    return (struct video_config){.path = path, .fps = fps, .quality = VIDEO_QUALITY_MEDIUM};
}

static void assert_color(const struct media_film *film, int frame, int x, int y, uint32_t rgb)
{
    assert_in_range(media_color_error(media_pixel(film, frame, x, y), rgb), 0, 8);
}

static void changes_land_at_their_times_at_any_rate(void **state)
{
    (void)state;
    static const struct {
        const char *path;
        int fps;
    } cases[] = {{"a.mp4", 10}, {"a.mp4", 24}, {"a.mp4", 30}, {"a.MP4", 60}, {"a.webm", 30}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int fps = cases[i].fps;
        struct video *video = media_start(medium(cases[i].path, fps), SIZE, false);
        media_add_plain(video, 2 * SECOND_US, SIZE, BLUE);
        media_add_plain(video, 300 * MILLISECOND_US, SIZE, RED);
        media_add_plain(video, SECOND_US, SIZE, GREEN);
        video_advance(video, 3 * SECOND_US);
        struct video_stats stats = media_finish_take(video, 3 * SECOND_US);
        assert_int_equal(stats.frames, 3 * fps);
        assert_int_equal(stats.repeated_frames, 3 * fps - 3);
        assert_int_equal(stats.dropped_frames + stats.skipped_frames, 0);

        struct media_film film = media_watch(cases[i].path, SIZE);
        assert_int_equal(film.count, 3 * fps);
        for (int frame = 0; frame < film.count; frame++)
            assert_color(&film, frame, 48, 32, RED >> frame / fps * 8);
        media_assert_probe(cases[i].path, "format=duration", "3.000000\n");
        buffer_free(&film.pixels);
    }
}

static void an_mp4_is_tagged_indexed_in_front_and_true_in_color(void **state)
{
    (void)state;
    static const uint32_t colors[] = {RED, GREEN, BLUE, 0xFFFFFF, 0, 0x808080, 0xE8A030, 0x222233};
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        struct video *video = media_start(medium("a.mp4", 60), SIZE, false);
        media_add_plain(video, 0, SIZE, colors[i]);
        media_finish_take(video, 100 * MILLISECOND_US);
        struct media_film film = media_watch("a.mp4", SIZE);
        assert_in_range(media_color_error(media_pixel(&film, 5, 48, 32), colors[i]), 0, 4);
        buffer_free(&film.pixels);
    }
    media_assert_probe("a.mp4",
                       "stream=codec_name,pix_fmt,color_range,color_space,color_transfer,color_"
                       "primaries,avg_frame_rate",
                       "h264,yuv420p,tv,smpte170m,iec61966-2-1,bt709,60/1\n");
    struct buffer boxes = media_run("grep -aoE 'moov|moof|mdat' a.mp4");
    assert_string_equal(boxes.data, "moov\nmdat\n");
    assert_int_equal(media_count_files(), 1);
    buffer_free(&boxes);
}

/* Lossless, so that any slip in a repeat or in the numbering after it shows. */
static void lossless_frames_are_exact_around_repeats(void **state)
{
    (void)state;
    struct video_config config = {.path = "a.mp4", .fps = 10, .quality = VIDEO_QUALITY_LOSSLESS};
    struct video *video = media_start(config, SIZE, false);
    int shown[400];
    uint64_t seed = 6;
    for (int slot = 0, next = 0; slot < 400; slot++) {
        shown[slot] = slot == next ? slot : shown[slot - 1];
        if (slot != next)
            continue;
        struct buffer png = media_png_take(media_noise(SIZE, slot));
        video_add_picture(video, slot * SECOND_US / 10, png.data, png.size);
        buffer_free(&png);
        next += media_random(&seed, 3) ? 1 : 1 + media_random(&seed, 40);
    }
    media_finish_take(video, 40 * SECOND_US);
    struct media_film film = media_watch("a.mp4", SIZE);
    for (int slot = 0; slot < 400; slot++) {
        AVFrame *expected = media_noise(SIZE, shown[slot]);
        for (int y = 0; y < SIZE.height; y++)
            assert_memory_equal(media_pixel(&film, slot, 0, y),
                                expected->data[0] + y * expected->linesize[0], SIZE.width * 3);
        frame_free(expected);
    }
    buffer_free(&film.pixels);
}

static void repeats_bypass_the_encoder_and_the_next_frame_builds_on_them(void **state)
{
    (void)state;
    struct buffer noise = media_jpeg_take(media_noise(SIZE, 7));
    struct video *video = media_start(medium("a.mp4", 10), SIZE, false);
    video_add_picture(video, 0, noise.data, noise.size);
    video_add_picture(video, SECOND_US, noise.data, noise.size);
    /* A small change, around which the encoder can only copy from its reference. */
    AVFrame *marked = media_noise(SIZE, 7);
    memset(marked->data[0], 0, 12);
    buffer_free(&noise);
    noise = media_jpeg_take(marked);
    video_add_picture(video, 2 * SECOND_US, noise.data, noise.size);
    assert_int_equal(media_finish_take(video, 3 * SECOND_US).repeated_frames, 28);

    struct media_film film = media_watch("a.mp4", SIZE);
    assert_memory_equal(media_pixel(&film, 0, 0, 0), media_pixel(&film, 19, 0, 0),
                        SIZE.width * SIZE.height * 3);
    int error = 0;
    for (int i = 0; i < SIZE.width * SIZE.height * 3; i++)
        error += abs(media_pixel(&film, 0, 0, 0)[i] - media_pixel(&film, 29, 0, 0)[i]);
    assert_in_range(error / (SIZE.width * SIZE.height * 3), 0, 2);
    /* Only our own repeats switch deblocking off. */
    struct buffer count =
        media_run("ffmpeg -nostdin -i a.mp4 -c copy -bsf:v trace_headers -f null - 2>&1 | "
                  "grep -c 'disable_deblocking_filter_idc.* = 1$'");
    assert_string_equal(count.data, "28\n");
    buffer_free(&count);
    buffer_free(&film.pixels);
    buffer_free(&noise);
}

static void repeats_are_refused_for_other_kinds_of_stream(void **state)
{
    (void)state;
    static const char *const settings[] = {"", ":cabac=0", ":ref=2", ":bframes=2"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct buffer stream = media_run(
            "ffmpeg -nostdin -v error -f lavfi -i color=red:96x64 -frames:v 1 -c:v libx264 "
            "-x264-params ref=1:bframes=0%s -f h264 -",
            settings[i]);
        struct h264_repeat repeat = {0};
        assert_int_equal(h264_repeat_init(&repeat, (uint8_t *)stream.data, stream.size), i == 0);
        buffer_free(&stream);
    }
}

static void odd_sizes_are_padded_and_other_sizes_fitted(void **state)
{
    (void)state;
    struct size odd = {125, 67};
    struct video *video = media_start(medium("a.mp4", 1), odd, false);
    media_add_plain(video, 0, odd, 0xFFFFFF);
    media_add_plain(video, SECOND_US, (struct size){200, 200}, GREEN);
    struct buffer png = media_png_take(media_plain((struct size){250, 134}, BLUE));
    video_add_picture(video, 2 * SECOND_US, png.data, png.size);
    struct video_stats stats = media_finish_take(video, 3 * SECOND_US);
    assert_int_equal(stats.width, 126);
    assert_int_equal(stats.height, 68);

    struct media_film film = media_watch("a.mp4", (struct size){126, 68});
    assert_color(&film, 0, 125, 67, 0xFFFFFF);
    assert_color(&film, 1, 5, 33, 0);
    assert_color(&film, 1, 62, 2, GREEN);
    assert_color(&film, 1, 120, 33, 0);
    assert_color(&film, 2, 125, 67, BLUE);
    buffer_free(&film.pixels);
    buffer_free(&png);
}

static void every_picture_is_accounted_for(void **state)
{
    (void)state;
    struct video *video = media_start(medium("a.mp4", 10), SIZE, false);
    video_add_picture(video, 0, "junk", 4);
    media_add_plain(video, 300000, SIZE, RED);
    video_add_picture(video, 400000, "", 0);
    media_add_plain(video, 540000, SIZE, 0);
    media_add_plain(video, 560000, SIZE, GREEN);
    media_add_plain(video, 999000, SIZE, BLUE);
    media_add_plain(video, 1500000, SIZE, 0);
    struct video_stats stats = media_finish_take(video, SECOND_US);
    assert_int_equal(stats.received_frames, 7);
    assert_int_equal(stats.dropped_frames, 2);
    assert_int_equal(stats.skipped_frames, 2);
    assert_int_equal(stats.repeated_frames, 7);

    struct media_film film = media_watch("a.mp4", SIZE);
    for (int frame = 0; frame < 10; frame++)
        assert_color(&film, frame, 48, 32, frame < 6 ? RED : frame < 9 ? GREEN : BLUE);
    buffer_free(&film.pixels);
}

static void a_gif_has_true_colors_and_times(void **state)
{
    (void)state;
    struct video *video = media_start(medium("a.gif", 60), SIZE, true);
    assert_false(video_takes_sound(video));
    AVFrame *patch = media_plain((struct size){16, 16}, 0x3366CC);
    for (int i = 0; i < 3; i++) {
        AVFrame *picture = media_plain(SIZE, 0xE8A030);
        frame_paste(picture, patch, 32 * i, 16);
        struct buffer png = media_png_take(picture);
        video_add_picture(video, i * SECOND_US, png.data, png.size);
        buffer_free(&png);
    }
    struct video_stats stats = media_finish_take(video, 3 * SECOND_US);
    assert_int_equal(stats.fps, 25);
    assert_false(stats.has_audio);
    media_assert_probe(
        "a.gif", "packet=pts_time,duration_time",
        "0.000000,1.000000\n1.000000,1.000000\n2.000000,0.960000\n2.960000,0.040000\n");
    struct media_film film = media_watch("a.gif", SIZE);
    for (int frame = 0; frame < 4; frame++) {
        for (int i = 0; i < 3; i++) {
            uint32_t expected = i == FFMIN(frame, 2) ? 0x3366CC : 0xE8A030;
            assert_int_equal(media_color_error(media_pixel(&film, frame, 32 * i + 8, 24), expected),
                             0);
        }
    }
    buffer_free(&film.pixels);
    frame_free(patch);
}

static void a_gif_of_many_colors_stays_close(void **state)
{
    (void)state;
    struct video *video = media_start(medium("a.gif", 1), SIZE, false);
    AVFrame *picture = media_plain(SIZE, 0x000080);
    for (int i = 0; i < SIZE.width * SIZE.height; i++) {
        uint8_t *pixel =
            picture->data[0] + i / SIZE.width * picture->linesize[0] + i % SIZE.width * 3;
        pixel[0] = i % SIZE.width * 2;
        pixel[1] = i / SIZE.width * 3;
    }
    struct buffer png = media_png_take(picture);
    video_add_picture(video, 0, png.data, png.size);
    media_finish_take(video, SECOND_US);
    struct media_film film = media_watch("a.gif", SIZE);
    for (int y = 0; y < SIZE.height; y++) {
        for (int x = 0; x < SIZE.width; x++)
            assert_in_range(
                media_color_error(media_pixel(&film, 0, x, y), x * 2 << 16 | y * 3 << 8 | 0x80), 0,
                14);
    }
    buffer_free(&film.pixels);
    buffer_free(&png);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEDIA_TEST(changes_land_at_their_times_at_any_rate),
        MEDIA_TEST(an_mp4_is_tagged_indexed_in_front_and_true_in_color),
        MEDIA_TEST(lossless_frames_are_exact_around_repeats),
        MEDIA_TEST(repeats_bypass_the_encoder_and_the_next_frame_builds_on_them),
        MEDIA_TEST(repeats_are_refused_for_other_kinds_of_stream),
        MEDIA_TEST(odd_sizes_are_padded_and_other_sizes_fitted),
        MEDIA_TEST(every_picture_is_accounted_for),
        MEDIA_TEST(a_gif_has_true_colors_and_times),
        MEDIA_TEST(a_gif_of_many_colors_stays_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
