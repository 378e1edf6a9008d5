#include <dirent.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/unit/media.h"
#include "util/outfile.h"

static const struct size SIZE = {96, 64};
static const struct video_config CONFIG = {
    .path = "a.mp4", .fps = 10, .quality = VIDEO_QUALITY_MEDIUM};

static void assert_error(const struct error *err, enum error_code code, const char *words)
{
    if (!strstr(err->message, words))
        fail_msg("\"%s\" lacks \"%s\"", err->message, words);
    assert_int_equal(err->code, code);
}

static void assert_refused(struct video_config config, const char *words)
{
    struct error err = {0};
    assert_null(video_open(&config, &err));
    assert_error(&err, ERROR_USAGE, words);
}

static void assert_fails_take(struct video *video, const struct progress *progress,
                              enum error_code code, const char *words)
{
    struct error err = {0};
    struct video_stats stats;
    assert_false(video_finish(video, 2 * SECOND_US, progress, &stats, &err));
    video_free(video);
    assert_error(&err, code, words);
}

static void add_noise(struct video *video, int count)
{
    for (int i = 0; i < count; i++) {
        struct buffer jpeg = media_jpeg_take(media_noise(SIZE, i));
        video_add_picture(video, i * SECOND_US / 10, jpeg.data, jpeg.size);
        buffer_free(&jpeg);
    }
}

static void bad_settings_fail_at_once(void **state)
{
    (void)state;
    assert_refused((struct video_config){"a.avi", .fps = 60}, ".mp4, .webm or .gif");
    assert_refused((struct video_config){"a.mp4", .fps = 0}, "1 to 240");
    assert_refused((struct video_config){"a.gif", .fps = 60, .quality = VIDEO_QUALITY_LOSSLESS},
                   "lossless");
    assert_refused((struct video_config){"/dev/null/a.mp4", .fps = 60}, "cannot write");
    struct error err = {0};
    struct video *video = video_open(&CONFIG, NULL);
    assert_false(video_start(video, 9000, 100, false, &err));
    assert_error(&err, ERROR_USAGE, "8192");
    video_free(video);
    assert_int_equal(media_count_files(), 0);
}

static void no_picture_is_an_error_and_the_old_file_stays(void **state)
{
    (void)state;
    assert_true(outfile_save("a.mp4", "old", 3, NULL));
    assert_fails_take(video_open(&CONFIG, NULL), NULL, ERROR_BROWSER, "no picture");
    assert_fails_take(media_start(CONFIG, SIZE, true), NULL, ERROR_BROWSER, "no picture");
    struct video *video = media_start(CONFIG, SIZE, true);
    video_add_picture(video, 0, "\x89PNG junk", 9);
    assert_fails_take(video, NULL, ERROR_BROWSER, "no picture was usable");
    struct buffer contents = media_run("cat *");
    assert_string_equal(contents.data, "old");
    buffer_free(&contents);
}

static void a_full_spool_drops_pictures_and_keeps_the_length(void **state)
{
    (void)state;
    struct video_config config = CONFIG;
    config.spool_bytes = 40000;
    struct video *video = media_start(config, SIZE, false);
    add_noise(video, 20);
    struct video_stats stats = media_finish_take(video, 2 * SECOND_US);
    assert_in_range(stats.dropped_frames, 10, 19);
    assert_int_equal(stats.repeated_frames, stats.dropped_frames);
    media_assert_probe("a.mp4", "stream=duration,nb_frames", "2.000000,20\n");
}

static int count_idle_threads(void)
{
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    assert_non_null(threads);
    for (const struct dirent *entry; (entry = readdir(threads));)
        count += sched_getscheduler((pid_t)strtol(entry->d_name, NULL, 10)) == SCHED_IDLE;
    closedir(threads);
    return count;
}

static void await_idle_threads(int count)
{
    struct wait wait = wait_for(60 * SECOND_US);
    while (count_idle_threads() != count)
        assert_true(wait_sleep(wait, MILLISECOND_US, NULL));
}

static void an_encoder_that_is_far_behind_stops_yielding_and_loses_nothing(void **state)
{
    (void)state;
    struct buffer jpeg = media_jpeg_take(media_noise(SIZE, 0));
    struct video_config config = CONFIG;
    config.spool_bytes = 30 * (int64_t)jpeg.size;
    buffer_free(&jpeg);
    struct video *video = media_start(config, SIZE, false);
    await_idle_threads(1);
    add_noise(video, 20);
    await_idle_threads(0);
    video_advance(video, SECOND_US);
    struct video_stats stats = media_finish_take(video, 2 * SECOND_US);
    assert_int_equal(stats.dropped_frames + stats.repeated_frames, 0);
    media_assert_probe("a.mp4", "stream=duration,nb_frames", "2.000000,20\n");
}

static void a_full_disk_is_named(void **state)
{
    (void)state;
    assert_int_equal(symlink("/dev/full", "a.mp4"), 0);
    struct video *video = media_start(CONFIG, SIZE, true);
    add_noise(video, 20);
    assert_fails_take(video, NULL, ERROR_SYSTEM, "cannot write a.mp4: no space left on device");
}

static void shrink_disk_for_indexing(void *context, const char *stage, double fraction)
{
    (void)fraction;
    const struct rlimit *usual = context;
    if (strcmp(stage, "indexing") == 0)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual->rlim_max});
}

static void the_video_is_kept_if_there_is_no_room_to_index_it(void **state)
{
    (void)state;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    struct video *video = media_start(CONFIG, SIZE, true);
    add_noise(video, 20);
    struct error err = {0};
    struct video_stats stats;
    struct progress progress = {.report = shrink_disk_for_indexing, .context = &usual};
    bool finished = video_finish(video, 2 * SECOND_US, &progress, &stats, &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    video_free(video);
    assert_false(finished);
    assert_error(&err, ERROR_SYSTEM, "the video plays");
    assert_int_equal(media_count_files(), 1);
    struct media_film film = media_watch("a.mp4", SIZE);
    assert_int_equal(film.count, 20);
    buffer_free(&film.pixels);
}

static void finishing_can_be_cancelled(void **state)
{
    (void)state;
    struct cancel cancel = {0};
    cancel_request(&cancel);
    struct video *video = media_start(CONFIG, SIZE, false);
    add_noise(video, 5);
    assert_fails_take(video, &(struct progress){.cancel = &cancel}, ERROR_CANCELLED, "");
    assert_int_equal(media_count_files(), 0);
}

/* A copy of the unfinished file is what a SIGKILL would leave. */
static void the_unfinished_file_plays_up_to_the_last_second(void **state)
{
    (void)state;
    struct video *video = media_start(CONFIG, SIZE, true);
    media_add_plain(video, 0, SIZE, 0xFF0000);
    media_add_plain(video, 3 * SECOND_US, SIZE, 0x0000FF);
    video_advance(video, 5 * SECOND_US);
    struct wait wait = wait_for(120 * SECOND_US);
    for (long frames = 0; frames < 40;) {
        assert_true(wait_sleep(wait, 50 * MILLISECOND_US, NULL));
        struct buffer count =
            media_run("cp *.part killed.mp4 && ffprobe -v quiet -select_streams v "
                      "-show_entries packet=pts -of csv killed.mp4 | wc -l");
        frames = strtol(count.data, NULL, 10);
        buffer_free(&count);
    }
    video_free(video);
    struct media_film film = media_watch("killed.mp4", SIZE);
    assert_in_range(media_color_error(media_pixel(&film, 29, 48, 32), 0xFF0000), 0, 8);
    assert_in_range(media_color_error(media_pixel(&film, 39, 48, 32), 0x0000FF), 0, 8);
    buffer_free(&film.pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEDIA_TEST(bad_settings_fail_at_once),
        MEDIA_TEST(no_picture_is_an_error_and_the_old_file_stays),
        MEDIA_TEST(a_full_spool_drops_pictures_and_keeps_the_length),
        MEDIA_TEST(an_encoder_that_is_far_behind_stops_yielding_and_loses_nothing),
        MEDIA_TEST(a_full_disk_is_named),
        MEDIA_TEST(the_video_is_kept_if_there_is_no_room_to_index_it),
        MEDIA_TEST(finishing_can_be_cancelled),
        MEDIA_TEST(the_unfinished_file_plays_up_to_the_last_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
