/* A loaded machine can stretch any wait, so these check how one ends and that it is not too short.
 * One that ought to end early is given an hour, and fails by the runner's time limit. */
#include "util/wait.h"

#include <poll.h>

#include "tests/unit/unit.h"

#define BRIEF_US (40 * MILLISECOND_US)
#define HOUR_US (3600 * SECOND_US)

TEST(cancelling_reaches_children_but_not_parents)
{
    struct cancel top = {0};
    struct cancel middle = {.parent = &top};
    struct cancel bottom = {.parent = &middle};
    assert_false(cancel_requested(NULL) || cancel_requested(&bottom));
    cancel_request(&middle);
    assert_true(cancel_requested(&middle) && cancel_requested(&bottom));
    assert_false(cancel_requested(&top));
}

TEST(a_wait_only_narrows_and_keeps_its_token)
{
    struct cancel cancel = {0};
    struct wait outer = {clock_now_us() + HOUR_US, &cancel};
    assert_int_equal(wait_within(outer, 2 * HOUR_US).deadline_us, outer.deadline_us);
    assert_true(wait_within(outer, BRIEF_US).deadline_us < outer.deadline_us);
    assert_ptr_equal(wait_within(outer, BRIEF_US).cancel, &cancel);
}

TEST(a_sleep_is_never_short)
{
    int64_t began_us = clock_now_us();
    assert_true(wait_sleep(wait_for(HOUR_US), BRIEF_US, NULL));
    assert_true(clock_now_us() - began_us >= BRIEF_US);
}

TEST(a_descriptor_is_ready_with_data_or_a_hang_up)
{
    int ends[2];
    char byte;
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "x", 1), 1);
    assert_true(wait_fd(wait_for(HOUR_US), ends[0], POLLIN, NULL));
    assert_int_equal(read(ends[0], &byte, 1), 1);
    close(ends[1]);
    assert_true(wait_fd(wait_for(HOUR_US), ends[0], POLLIN, NULL));
    close(ends[0]);
}

static void block_asleep(struct wait wait, struct error *err)
{
    assert_false(wait_sleep(wait, HOUR_US, err));
}

static void block_on_pipe(struct wait wait, struct error *err)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_false(wait_fd(wait, ends[0], POLLIN, err));
    close(ends[0]);
    close(ends[1]);
}

static void block_on_condition(struct wait wait, struct error *err)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    while (wait_on(wait, &condition, &mutex, err))
        continue;
    pthread_mutex_unlock(&mutex);
}

static void (*const ways_to_block[])(struct wait, struct error *) = {
    block_asleep,
    block_on_pipe,
    block_on_condition,
};

TEST(every_wait_ends_at_its_deadline)
{
    for (size_t i = 0; i < COUNT_OF(ways_to_block); i++) {
        struct error err = {0};
        int64_t began_us = clock_now_us();
        ways_to_block[i](wait_for(BRIEF_US), &err);
        assert_int_equal(err.code, ERROR_TIMEOUT);
        assert_true(clock_now_us() - began_us >= BRIEF_US);
    }
}

static void *cancel_soon(void *cancel)
{
    usleep(BRIEF_US);
    cancel_request(cancel);
    return NULL;
}

TEST(every_wait_ends_when_another_thread_cancels)
{
    for (size_t i = 0; i < COUNT_OF(ways_to_block); i++) {
        struct error err = {0};
        struct cancel cancel = {0};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, cancel_soon, &cancel), 0);
        ways_to_block[i]((struct wait){clock_now_us() + HOUR_US, &cancel}, &err);
        pthread_join(thread, NULL);
        assert_int_equal(err.code, ERROR_CANCELLED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cancelling_reaches_children_but_not_parents),
        cmocka_unit_test(a_wait_only_narrows_and_keeps_its_token),
        cmocka_unit_test(a_sleep_is_never_short),
        cmocka_unit_test(a_descriptor_is_ready_with_data_or_a_hang_up),
        cmocka_unit_test(every_wait_ends_at_its_deadline),
        cmocka_unit_test(every_wait_ends_when_another_thread_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
