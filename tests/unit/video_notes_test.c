/* What a video gets for its readers: chapters, the pointer and keys, and a contact sheet. */
#include <png.h>
#include <string.h>

#include "encode/overlay.h"
#include "tests/unit/media.h"
#include "util/mem.h"

#define GREY 0x808080

static const struct size SIZE = {320, 180};

static struct video *start_still(const char *path, enum video_quality quality)
{
    struct video_config config = {.path = path, .fps = 10, .quality = quality, .keeps_sheet = true};
    struct video *video = media_start(config, SIZE, false);
    media_add_plain(video, 0, SIZE, GREY);
    return video;
}

static void chapters_are_ordered_apart_and_inside_the_video(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        const char *path = i ? "a.webm" : "a.mp4";
        struct video *video = start_still(path, VIDEO_QUALITY_LOW);
        video_add_chapter(video, 9 * SECOND_US, "after");
        video_add_chapter(video, SECOND_US, "größe\xFF");
        video_add_chapter(video, SECOND_US, "twin");
        media_finish_take(video, 2 * SECOND_US);
        media_assert_probe(
            path, "chapter=start_time:chapter_tags=title",
            "0.000000,Start\n1.000000,größe\xEF\xBF\xBD\n1.000021,twin\n1.999979,after\n");
    }
}

static void a_burst_of_chapters_stays_at_its_time_and_the_lost_are_counted(void **state)
{
    (void)state;
    struct video *video = start_still("a.mp4", VIDEO_QUALITY_LOW);
    for (int i = 0; i < 10003; i++)
        video_add_chapter(video, SECOND_US, "mark");
    assert_int_equal(media_finish_take(video, 2 * SECOND_US).lost_chapters, 3);
    struct buffer last = media_run("ffprobe -v error -show_entries chapter=start_time -of csv=p=0 "
                                   "a.mp4 | awk 'END { printf \"%%d %%.1f\", NR, $1 }'");
    assert_string_equal(last.data, "10001 1.2");
    buffer_free(&last);

    video = start_still("a.gif", VIDEO_QUALITY_LOW);
    video_add_chapter(video, 0, "mark");
    assert_int_equal(media_finish_take(video, SECOND_US).lost_chapters, 1);
}

/* How many pixels of a box are not the page's grey. */
static int ink(const struct media_film *film, int frame, struct box box)
{
    int count = 0;
    for (int y = (int)box.y; y < box.y + box.height; y++) {
        for (int x = (int)box.x; x < box.x + box.width; x++)
            count += media_color_error(media_pixel(film, frame, x, y), GREY) > 24;
    }
    return count;
}

static void the_pointer_and_its_clicks_move_over_a_still_page(void **state)
{
    (void)state;
    for (int quality = VIDEO_QUALITY_HIGH; quality <= VIDEO_QUALITY_LOSSLESS; quality++) {
        struct video *video = start_still("a.mp4", quality);
        video_add_pointer(video, 2000000, VIDEO_POINTER_PRESS, 200, 60);
        video_add_pointer(video, 1000000, VIDEO_POINTER_MOVE, 50, 60);
        video_add_pointer(video, 2100000, VIDEO_POINTER_RELEASE, 200, 60);
        video_add_pointer(video, 3000000, VIDEO_POINTER_PRESS, 318, 178);
        video_add_pointer(video, 3100000, VIDEO_POINTER_PRESS, -3, -3);
        video_add_pointer(video, 3200000, VIDEO_POINTER_PRESS, 1e30, NAN);
        media_finish_take(video, 4 * SECOND_US);

        struct media_film film = media_watch("a.mp4", SIZE);
        struct box all = {0, 0, SIZE.width, SIZE.height};
        struct box left_of_click = {160, 30, 32, 60};
        assert_int_equal(ink(&film, 9, all), 0);
        assert_in_range(media_color_error(media_pixel(&film, 10, 53, 70), 0), 0, 24);
        assert_int_equal(ink(&film, 19, all), ink(&film, 19, (struct box){45, 55, 25, 35}));
        assert_int_equal(ink(&film, 20, (struct box){45, 55, 25, 35}), 0);
        assert_true(ink(&film, 22, left_of_click) > 50);
        assert_int_equal(ink(&film, 26, left_of_click), 0);
        assert_int_equal(ink(&film, 39, all), 0);
        buffer_free(&film.pixels);
    }
}

static void a_locked_pointer_is_not_drawn_and_a_finger_is_a_dot(void **state)
{
    (void)state;
    struct video_config config = {"a.mp4", 10, VIDEO_QUALITY_HIGH, .scale = 2};
    struct video *video = media_start(config, SIZE, false);
    media_add_plain(video, 0, SIZE, GREY);
    video_add_pointer(video, 0, VIDEO_POINTER_MOVE, 20, 20);
    video_lock_pointer(video, 500000, true);
    video_add_pointer(video, 600000, VIDEO_POINTER_MOVE, 100, 20);
    video_lock_pointer(video, 1000000, false);
    video_add_pointer(video, 2000000, VIDEO_FINGER_PRESS, 100, 50);
    video_add_pointer(video, 3000000, VIDEO_FINGER_RELEASE, 100, 50);
    media_finish_take(video, 4 * SECOND_US);

    struct media_film film = media_watch("a.mp4", SIZE);
    struct box all = {0, 0, 320, 180};
    struct box arrow = {30, 30, 50, 70};
    assert_in_range(ink(&film, 2, arrow), 500, 1500);
    assert_int_equal(ink(&film, 8, all), 0);
    assert_in_range(ink(&film, 15, arrow), 500, 1500);
    assert_int_equal(ink(&film, 15, all), ink(&film, 15, arrow));
    /* As much of the dot lies above and to the left of the place as below and to the right. */
    int quarter = ink(&film, 28, (struct box){160, 60, 40, 40});
    assert_in_range(4 * quarter, ink(&film, 28, all) - 200, ink(&film, 28, all) + 200);
    assert_in_range(quarter, 400, 800);
    assert_int_equal(ink(&film, 35, all), 0);
    buffer_free(&film.pixels);
}

static void a_key_is_lit_while_held_and_then_fades(void **state)
{
    (void)state;
    struct video *video = start_still("a.mp4", VIDEO_QUALITY_HIGH);
    video_add_key(video, 500000, "KeyW", true);
    video_add_key(video, 600000, "KeyW", true);
    video_add_key(video, 3000000, "w", false);
    for (int i = 0; i < 128; i++) {
        char label[] = {(char)i, (char)(255 - i), 0};
        video_add_key(video, 5000000 + i * 10000, label, true);
        video_add_key(video, 5000000 + i * 10000, label, false);
    }
    media_finish_take(video, 8 * SECOND_US);

    struct media_film film = media_watch("a.mp4", SIZE);
    struct box all = {0, 0, SIZE.width, SIZE.height};
    assert_int_equal(ink(&film, 4, all), 0);
    assert_in_range(ink(&film, 29, all), 1400, 1900);
    assert_in_range(media_color_error(media_pixel(&film, 29, 160, 121), 0xFFB020), 0, 12);
    assert_in_range(media_color_error(media_pixel(&film, 31, 160, 121), 0x1C2029), 0, 12);
    assert_int_equal(ink(&film, 45, all), 0);
    assert_true(ink(&film, 60, all) > 6000);
    assert_int_equal(ink(&film, 79, all), 0);
    buffer_free(&film.pixels);
}

static void keys_get_short_labels(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"KeyW", "W"},    {"Digit1", "1"},
                                           {" ", "Space"},   {"ControlLeft", "Ctrl"},
                                           {"ArrowUp", "↑"}, {"Enter", "Enter"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(overlay_key_label(cases[i][0]), cases[i][1]);
}

static void the_sheet_shows_each_state_once_and_in_order(void **state)
{
    (void)state;
    static const uint32_t states[] = {GREY, 0xFF0000, 0x00FF00, 0x0000FF};
    struct video *video = start_still("a.mp4", VIDEO_QUALITY_LOW);
    for (int i = 1; i < 4; i++)
        media_add_plain(video, i * i * SECOND_US, SIZE, states[i]);
    struct video_stats stats;
    assert_false(video_write_sheet(video, "sheet.png", NULL));
    assert_true(video_finish(video, 9100 * MILLISECOND_US, NULL, &stats, NULL));
    assert_true(video_write_sheet(video, "sheet.png", NULL));
    video_free(video);

    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, "sheet.png"));
    png_image_free(&image);
    assert_in_range(image.width, 4 * SIZE.width, 5 * SIZE.width - 1);
    struct media_film sheet =
        media_watch("sheet.png", (struct size){(int)image.width, (int)image.height});
    for (int i = 0; i < 4; i++) {
        int x = (2 * i + 1) * sheet.size.width / 8;
        assert_in_range(media_color_error(media_pixel(&sheet, 0, x, 120), states[i]), 0, 4);
    }
    buffer_free(&sheet.pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEDIA_TEST(chapters_are_ordered_apart_and_inside_the_video),
        MEDIA_TEST(the_pointer_and_its_clicks_move_over_a_still_page),
        MEDIA_TEST(a_burst_of_chapters_stays_at_its_time_and_the_lost_are_counted),
        MEDIA_TEST(a_locked_pointer_is_not_drawn_and_a_finger_is_a_dot),
        MEDIA_TEST(a_key_is_lit_while_held_and_then_fades),
        MEDIA_TEST(keys_get_short_labels),
        MEDIA_TEST(the_sheet_shows_each_state_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
