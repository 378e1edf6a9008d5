#include "encode/picture_queue.h"
#include "tests/unit/media.h"

static void add_and_settle(struct picture_queue *queue, int64_t at_us, int64_t until_us)
{
    picture_queue_add(queue, &(struct spool_record){.at_us = at_us});
    picture_queue_settle(queue, until_us);
}

static void an_overtaken_picture_is_lost_only_if_it_would_have_shown(void **state)
{
    (void)state;
    struct picture_queue queue = {.pacer.fps = 60};
    add_and_settle(&queue, -18000, 0);
    add_and_settle(&queue, -35000, 0);
    assert_int_equal(queue.late_count, 0);
    assert_int_equal(queue.skipped_count, 1);

    add_and_settle(&queue, 200000, 300000);
    add_and_settle(&queue, 100000, 300000);
    assert_int_equal(queue.late_count, 1);
    assert_int_equal(queue.skipped_count, 1);

    struct spool_record record;
    assert_true(picture_queue_take(&queue, 0, &record));
    assert_int_equal(record.at_us, -18000);
    picture_queue_free(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overtaken_picture_is_lost_only_if_it_would_have_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
