/* The parts of a recording that need no browser. */
#include <signal.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/sources/audio_service.h"
#include "capture/sources/frame_pace.h"
#include "capture/sources/sound_loss.h"
#include "capture/sources/view_size.h"
#include "tests/unit/unit.h"

#define MS MILLISECOND_US
#define START_US (100 * SECOND_US)

/* A page paints `count` frames from `*now_us` on, and each takes `delay_us` to arrive. Returns how
 * often the screencast was started anew. */
static int paint(struct frame_pace *pace, int64_t *now_us, int page_fps, int count,
                 int64_t delay_us)
{
    int restarts = 0;
    for (int i = 1; i <= count; i++) {
        *now_us += SECOND_US / page_fps;
        if (i % pace->every_nth == 0)
            restarts += frame_pace_add(pace, *now_us, *now_us + delay_us);
    }
    return restarts;
}

static void frames_are_thinned_only_where_the_video_loses_nothing(void **state)
{
    (void)state;
    static const int cases[][3] = {
        {60, 60, 1}, {60, 30, 2}, {120, 60, 2}, {60, 24, 1}, {60, 10, 6},
        {45, 30, 1}, {30, 30, 1}, {10, 5, 1},   {60, 13, 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct frame_pace pace = {.fps = cases[i][1], .every_nth = 1};
        int64_t now_us = START_US;
        int restarts = paint(&pace, &now_us, cases[i][0], 600, 5 * MS);
        assert_int_equal(pace.every_nth, cases[i][2]);
        assert_int_equal(restarts, cases[i][2] > 1);
    }
}

static void thinning_ends_when_the_page_slows_down_or_stops(void **state)
{
    (void)state;
    struct frame_pace pace = {.fps = 30, .every_nth = 1};
    int64_t now_us = START_US;
    paint(&pace, &now_us, 60, 60, 5 * MS);
    assert_int_equal(paint(&pace, &now_us, 40, 40, 5 * MS), 1);
    assert_int_equal(pace.every_nth, 1);

    paint(&pace, &now_us, 60, 120, 5 * MS);
    assert_false(frame_pace_idle(&pace, now_us + 50 * MS));
    assert_true(frame_pace_idle(&pace, now_us + 100 * MS));
    assert_int_equal(pace.every_nth, 1);
    assert_false(frame_pace_idle(&pace, now_us + SECOND_US));
}

static void the_last_picture_is_asked_for_once_after_frames_were_held_up(void **state)
{
    (void)state;
    for (int64_t delay_us = 5 * MS; delay_us < 200 * MS; delay_us += 100 * MS) {
        struct frame_pace pace = {.fps = 60, .every_nth = 1};
        int64_t now_us = START_US;
        paint(&pace, &now_us, 60, 10, delay_us);
        assert_false(frame_pace_idle(&pace, now_us + delay_us + 50 * MS));
        assert_int_equal(frame_pace_idle(&pace, now_us + delay_us + 200 * MS), delay_us > 5 * MS);
        assert_false(frame_pace_idle(&pace, now_us + SECOND_US));
    }
}

/* No sound comes from 1 s to 1.6 s. Then it goes on, with or without what was held up. */
static void a_stall_is_a_loss_unless_its_sound_follows(void **state)
{
    (void)state;
    for (int catches_up = 0; catches_up < 2; catches_up++) {
        struct sound_loss loss = {0};
        int changes = 0;
        for (int64_t at_us = 0; at_us < 3 * SECOND_US; at_us += 23 * MS) {
            int64_t resumed_us = MAX(at_us - 1600 * MS, 0) * (catches_up ? 8 : 1);
            int64_t received_us = MIN(at_us, SECOND_US + resumed_us) / (10 * MS) * (10 * MS);
            changes += sound_loss_update(&loss, at_us, received_us);
        }
        assert_int_equal(changes, !catches_up);
        if (changes) {
            assert_in_range(loss.delay.from_us, 970 * MS, SECOND_US);
            assert_in_range(loss.delay.total_us, 600 * MS, 605 * MS);
        }
    }
}

static void a_view_is_put_right_unless_its_owner_resized_it(void **state)
{
    (void)state;
    struct view_size ours = {.size = {800, 600}, .is_fixed = true};
    assert_int_equal(view_size_check(&ours, 800.3, 600, START_US), VIEW_RIGHT);
    assert_int_equal(view_size_check(&ours, 800, 601, START_US), VIEW_WRONG);
    assert_int_equal(view_size_check(&ours, 800, 601, START_US + 3 * SECOND_US), VIEW_STUBBORN);

    struct view_size lent = {.size = {800, 600}, .is_emulated = true};
    static const int steps[][2] = {
        {700, VIEW_RIGHT}, {32, VIEW_WRONG},  {700, VIEW_RIGHT},
        {900, VIEW_WRONG}, {700, VIEW_RIGHT}, {500, VIEW_RIGHT},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        assert_int_equal(view_size_check(&lent, steps[i][0], steps[i][0], START_US), steps[i][1]);
    assert_int_equal(lent.size.width, 500);
}

static pid_t start_child(pid_t pauses)
{
    pid_t child = fork();
    if (child > 0)
        return child;
    alarm(30);
    audio_service_pause(pauses);
    for (;;)
        pause();
}

static void a_paused_process_goes_on_when_we_are_killed(void **state)
{
    (void)state;
    int status;
    pid_t service = start_child(0);
    pid_t recorder = start_child(service);
    assert_int_equal(waitpid(service, &status, WUNTRACED), service);
    assert_true(WIFSTOPPED(status));
    kill(recorder, SIGKILL);
    waitpid(recorder, NULL, 0);
    pid_t continued = waitpid(service, &status, WCONTINUED | WNOHANG);
    kill(service, SIGKILL);
    waitpid(service, NULL, 0);
    assert_int_equal(continued, service);
    assert_true(WIFCONTINUED(status));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_thinned_only_where_the_video_loses_nothing),
        cmocka_unit_test(thinning_ends_when_the_page_slows_down_or_stops),
        cmocka_unit_test(the_last_picture_is_asked_for_once_after_frames_were_held_up),
        cmocka_unit_test(a_stall_is_a_loss_unless_its_sound_follows),
        cmocka_unit_test(a_view_is_put_right_unless_its_owner_resized_it),
        cmocka_unit_test(a_paused_process_goes_on_when_we_are_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
