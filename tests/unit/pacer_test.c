#include "encode/pacer.h"
#include "tests/unit/media.h"
#include "util/mem.h"
#include "util/wait.h"

static const int RATES[] = {10, 24, 30, 60};

static int64_t jitter_us(uint64_t *seed, int reach_us)
{
    return media_random(seed, 2 * reach_us + 1) - reach_us;
}

static void a_jittery_source_at_the_frame_rate_loses_nothing_at_any_phase(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        for (int64_t phase_us = 0; phase_us < SECOND_US / RATES[i]; phase_us += 250) {
            struct pacer pacer = {.fps = RATES[i]};
            int64_t slot = pacer_place(&pacer, phase_us);
            for (int n = 1; n <= 600; n++) {
                int64_t at_us = phase_us + n * SECOND_US / RATES[i] + jitter_us(&seed, 5000);
                int64_t next = pacer_place(&pacer, at_us);
                assert_true(next > slot);
                slot = next;
            }
            assert_in_range(slot, 600, 602);
        }
    }
}

static void no_source_drifts_from_the_clock(void **state)
{
    (void)state;
    static const int64_t periods_us[] = {6944, 16666, 16683, 33333, 250000};
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT_OF(RATES) * COUNT_OF(periods_us); i++) {
        struct pacer pacer = {.fps = RATES[i % COUNT_OF(RATES)]};
        int64_t period_us = periods_us[i / COUNT_OF(RATES)];
        pacer_place(&pacer, 0);
        for (int64_t due_us = period_us; due_us < 600 * SECOND_US; due_us += period_us) {
            int64_t at_us = due_us + jitter_us(&seed, 3000);
            int64_t late_us = pacer_slot_time_us(pacer.fps, pacer_place(&pacer, at_us)) - at_us;
            assert_true(late_us >= -8400 && late_us <= SECOND_US / pacer.fps + 3700);
        }
    }
}

static void a_faster_source_fills_every_slot(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 300; round++) {
        struct pacer pacer = {.fps = RATES[round % 3]};
        int64_t phase_us = media_random(&seed, 16000);
        int64_t slot = pacer_place(&pacer, 0);
        for (int n = 1; n < 600; n++) {
            int64_t next = pacer_place(&pacer, phase_us + n * 16666 + jitter_us(&seed, 3000));
            assert_in_range(next, slot, slot + 1);
            slot = next;
        }
    }
}

static void the_earliest_picture_starts_the_video(void **state)
{
    (void)state;
    struct pacer late = {.fps = 60};
    assert_int_equal(pacer_settle(&late, SECOND_US), 0);
    assert_int_equal(pacer_place(&late, 2 * SECOND_US), 0);

    struct pacer early = {.fps = 60};
    assert_int_equal(pacer_place(&early, -900000), 0);
    assert_int_equal(pacer_place(&early, -50000), 0);
    assert_int_equal(pacer_place(&early, 2000), 0);
    assert_int_equal(pacer_place(&early, 18666), 1);
}

static void settled_slots_never_change(void **state)
{
    (void)state;
    struct pacer pacer = {.fps = 60};
    pacer_place(&pacer, 0);
    assert_int_equal(pacer_settle(&pacer, SECOND_US), 59);
    assert_int_equal(pacer_place(&pacer, 500000), 59);
    assert_int_equal(pacer_place(&pacer, 400000), PACER_TOO_LATE);
}

static void settling_delays_no_picture_that_keeps_the_promise(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int fps = 1; fps <= 240; fps++) {
        struct pacer settling = {.fps = fps};
        struct pacer free_running = {.fps = fps};
        for (int64_t at_us = 0; at_us < 5 * SECOND_US; at_us += media_random(&seed, 50000)) {
            pacer_settle(&settling, at_us);
            assert_int_equal(pacer_place(&settling, at_us), pacer_place(&free_running, at_us));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jittery_source_at_the_frame_rate_loses_nothing_at_any_phase),
        cmocka_unit_test(no_source_drifts_from_the_clock),
        cmocka_unit_test(a_faster_source_fills_every_slot),
        cmocka_unit_test(the_earliest_picture_starts_the_video),
        cmocka_unit_test(settled_slots_never_change),
        cmocka_unit_test(settling_delays_no_picture_that_keeps_the_promise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
