/* How sharp a video is, what motion costs, and where a player can start. */
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "tests/unit/media.h"
#include "util/mem.h"

#define FPS 60

static const struct size SIZE = {480, 320};

static int64_t slot_us(int slot)
{
    return slot * SECOND_US / FPS;
}

static struct video *start(const char *path, struct size size)
{
    return media_start((struct video_config){path, FPS, VIDEO_QUALITY_MEDIUM}, size, false);
}

static void add_take(struct video *video, int slot, AVFrame *picture)
{
    struct buffer png = media_png_take(picture);
    video_add_picture(video, slot_us(slot), png.data, png.size);
    buffer_free(&png);
}

static void set_grey(AVFrame *picture, int x, int y, int level)
{
    memset(picture->data[0] + (ptrdiff_t)y * picture->linesize[0] + 3 * x, level, 3);
}

/* Lines of something like text, scrolled up by `top`, under a veil of `shade` percent. */
static AVFrame *text_page(int top, int shade)
{
    AVFrame *picture = media_plain(SIZE, 0);
    for (int y = 0; y < SIZE.height; y++) {
        for (int x = 0; x < SIZE.width; x++) {
            uint64_t seed = (uint64_t)((y + top) / 3 * 1000 + x / 2) * 0x9E3779B97F4A7C15U;
            bool is_ink = (y + top) % 24 < 12 && media_random(&seed, 3) == 0;
            set_grey(picture, x, y, (is_ink ? 40 : 250) * (100 - shade) / 100);
        }
    }
    return picture;
}

/* Of the columns from `left` on. */
static double psnr_db(const struct media_film *film, int frame, const AVFrame *expected, int left)
{
    double sum = 0;
    for (int y = 0; y < SIZE.height; y++) {
        for (int x = left; x < SIZE.width; x++)
            sum += pow(media_pixel(film, frame, x, y)[1] -
                           expected->data[0][y * expected->linesize[0] + 3 * x + 1],
                       2);
    }
    return 10 * log10(255.0 * 255 * SIZE.height * (SIZE.width - left) / sum);
}

static int64_t file_size(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void what_rests_is_sharp_at_once_beside_what_moves(void **state)
{
    (void)state;
    static const char *const paths[] = {"a.mp4", "a.webm"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct video *video = start(paths[i], SIZE);
        for (int slot = 0; slot < 30; slot++) {
            AVFrame *page = text_page(MIN(slot, 9) * 7, 0);
            AVFrame *moving = media_noise((struct size){48, SIZE.height}, slot);
            frame_paste(page, moving, 0, 0);
            frame_free(moving);
            add_take(video, slot, page);
        }
        media_finish_take(video, slot_us(30));
        struct media_film film = media_watch(paths[i], SIZE);
        AVFrame *expected = text_page(63, 0);
        for (int frame = 10; frame < 30; frame++)
            assert_in_range(psnr_db(&film, frame, expected, 48), 44, 99);
        frame_free(expected);
        buffer_free(&film.pixels);
    }
}

static void no_faint_line_outlives_its_picture(void **state)
{
    (void)state;
    static const char *const paths[] = {"a.mp4", "a.webm"};
    for (size_t i = 0; i < COUNT_OF(paths) * 3; i++) {
        const char *path = paths[i / 3];
        enum video_quality quality = i % 3;
        struct video *video = media_start((struct video_config){path, FPS, quality}, SIZE, false);
        AVFrame *lined = media_plain(SIZE, 0xF0F0F0);
        for (int y = 5; y < SIZE.height; y += 13) {
            for (int x = 0; x < SIZE.width; x++)
                set_grey(lined, x, y, 0xF0 - 2 - y / 13);
        }
        add_take(video, 0, lined);
        add_take(video, 20, media_plain(SIZE, 0xF0F0F0));
        media_finish_take(video, slot_us(40));
        struct media_film film = media_watch(path, SIZE);
        for (int y = 0; y < SIZE.height; y++)
            assert_in_range(media_color_error(media_pixel(&film, 21, 100, y), 0xF0F0F0), 0, 3);
        buffer_free(&film.pixels);
    }
}

/* In sizes of the first picture alone. Coded afresh, twenty pictures would take ten or more. */
static void scrolling_and_fades_are_predicted(void **state)
{
    (void)state;
    static const struct {
        int scroll;
        int shade;
        int most_percent;
    } cases[] = {{0, 0, 100}, {40, 0, 600}, {0, 2, 300}};
    int64_t still_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct video *video = start("a.mp4", SIZE);
        for (int slot = 0; slot < 20; slot++)
            add_take(video, slot, text_page(slot * cases[i].scroll, slot * cases[i].shade));
        media_finish_take(video, slot_us(20));
        still_bytes = i == 0 ? file_size("a.mp4") : still_bytes;
        assert_in_range(100 * file_size("a.mp4") / still_bytes, 0, cases[i].most_percent);
    }
}

static void assert_key_frames(const char *expected)
{
    struct buffer found =
        media_run("ffprobe -v error -show_entries packet=pts_time,flags -of csv=p=0 "
                  "a.mp4 | awk -F, '/K/ { printf \"%%.1f \", $1 }'");
    assert_string_equal(found.data, expected);
    buffer_free(&found);
}

static void key_frames_are_closest_where_most_happens(void **state)
{
    (void)state;
    static const struct size size = {32, 32};
    struct video *video = start("a.mp4", size);
    for (int slot = 0; slot <= 6 * FPS + 10; slot++)
        add_take(video, slot, media_noise(size, slot));
    add_take(video, 28 * FPS, media_noise(size, 0));
    media_finish_take(video, 29 * SECOND_US);
    assert_key_frames("0.0 2.0 4.0 6.0 10.8 20.8 28.0 ");
}

/* The code of a repeat depends on the number of blocks. */
static void repeats_decode_at_any_size(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 12; i++) {
        int most = i < 8 ? 120 : 1000;
        struct size size = {2 + 2 * media_random(&seed, most), 2 + 2 * media_random(&seed, most)};
        struct video *video = start("a.mp4", size);
        media_add_plain(video, 0, size, 0x2060A0);
        media_finish_take(video, slot_us(3));
        struct buffer sums = media_run("ffmpeg -nostdin -v warning -err_detect +explode+aggressive "
                                       "-i a.mp4 -f framecrc - 2>&1 | grep -v '^#' | "
                                       "cut -d, -f6 | uniq -c | awk '{ print $1 }'");
        assert_string_equal(sums.data, "3\n");
        buffer_free(&sums);
    }
}

static void a_video_past_level_5_1_says_so(void **state)
{
    (void)state;
    static const struct size size = {1920, 1080};
    for (int fps = 120; fps <= 121; fps++) {
        struct video *video = media_start((struct video_config){"a.mp4", fps}, size, false);
        media_add_plain(video, 0, size, 0);
        assert_int_equal(media_finish_take(video, 1).too_large_for_players, fps == 121);
        media_assert_probe("a.mp4", "stream=level", fps == 121 ? "52\n" : "51\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEDIA_TEST(what_rests_is_sharp_at_once_beside_what_moves),
        MEDIA_TEST(no_faint_line_outlives_its_picture),
        MEDIA_TEST(scrolling_and_fades_are_predicted),
        MEDIA_TEST(key_frames_are_closest_where_most_happens),
        MEDIA_TEST(repeats_decode_at_any_size),
        MEDIA_TEST(a_video_past_level_5_1_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
