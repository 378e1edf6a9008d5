#include "tests/unit/unit.h"

#include "util/queue.h"
#include "util/thread.h"

#define ITEMS 20000

static int *boxed(int value)
{
    int *box = xalloc(sizeof *box);
    *box = value;
    return box;
}

static void produce(void *queue)
{
    uint64_t seed = 3;
    for (int i = 0; i < ITEMS; i++)
        queue_push_take(queue, boxed(i), seeded_below(&seed, 500));
    queue_close(queue);
}

TEST(every_item_arrives_in_order_or_is_counted)
{
    struct queue *queue = queue_new(2000, free);
    struct thread producer;
    thread_start(&producer, "producer", produce, queue);
    size_t received = 0;
    int previous = -1;
    for (int *item; (item = queue_pop(queue, UNTIL_CLOSED)); received++) {
        assert_true(*item > previous);
        previous = *item;
        free(item);
    }
    thread_join(&producer);
    assert_int_equal(received + queue_take_dropped(queue), ITEMS);
    assert_true(queue_ended(queue));
    queue_free(queue);
}

TEST(only_an_empty_queue_takes_an_item_over_its_limit)
{
    struct queue *queue = queue_new(100, free);
    assert_null(queue_pop(queue, wait_for(1000)));
    assert_true(queue_push_take(queue, boxed(1), 5000));
    assert_false(queue_push_take(queue, boxed(2), 1));
    assert_int_equal(queue_take_dropped(queue), 1);
    queue_close(queue);
    assert_false(queue_ended(queue));
    queue_free(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_arrives_in_order_or_is_counted),
        cmocka_unit_test(only_an_empty_queue_takes_an_item_over_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
