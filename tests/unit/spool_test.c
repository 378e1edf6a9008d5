#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "encode/spool.h"
#include "tests/unit/media.h"

#define RECORDS 2000
#define WRITERS 2

static size_t fill(uint8_t bytes[1000], uint64_t seed)
{
    size_t size = media_random(&seed, 1000);
    for (size_t i = 0; i < size; i++)
        bytes[i] = media_random(&seed, 256);
    return size;
}

struct writer {
    pthread_t thread;
    struct spool *spool;
    uint32_t kind;
};

static void *write_records(void *context)
{
    const struct writer *writer = context;
    for (int n = 0; n < RECORDS; n++) {
        uint8_t bytes[1000];
        size_t size = fill(bytes, n * WRITERS + writer->kind);
        while (!spool_add(writer->spool, writer->kind, n, bytes, size, 0, NULL))
            sched_yield();
    }
    return NULL;
}

static void records_from_several_threads_survive_many_turns_of_the_ring(void **state)
{
    (void)state;
    struct spool *spool = spool_new("out.mp4", 50021, NULL);
    assert_int_equal(media_count_files(), 0);
    struct writer writers[WRITERS];
    for (uint32_t i = 0; i < WRITERS; i++) {
        writers[i] = (struct writer){.spool = spool, .kind = i};
        pthread_create(&writers[i].thread, NULL, write_records, &writers[i]);
    }
    int64_t next[WRITERS] = {0};
    for (int n = 0; n < RECORDS * WRITERS; n++) {
        while (!spool_has_next(spool))
            sched_yield();
        struct spool_record record;
        uint8_t found[1000];
        uint8_t expected[1000];
        assert_true(spool_next(spool, &record, NULL));
        assert_int_equal(record.at_us, next[record.kind]++);
        assert_int_equal(record.size, fill(expected, record.at_us * WRITERS + record.kind));
        assert_true(spool_read(spool, &record, found, NULL));
        assert_memory_equal(found, expected, record.size);
        spool_release(spool, INT64_MAX);
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i].thread, NULL);
    spool_free(spool);
}

static void a_full_spool_refuses_until_space_is_released(void **state)
{
    (void)state;
    static const uint8_t bytes[400];
    struct error err = {0};
    struct spool *spool = spool_new("out.mp4", 1000, NULL);
    assert_true(spool_add(spool, 0, 0, bytes, 400, 200, NULL));
    assert_false(spool_add(spool, 0, 1, bytes, 400, 200, &err));
    assert_non_null(strstr(err.message, "too far behind"));
    assert_true(spool_add(spool, 0, 2, bytes, 400, 0, NULL));

    struct spool_record record;
    assert_true(spool_next(spool, &record, NULL));
    spool_release(spool, record.position);
    assert_false(spool_add(spool, 0, 3, bytes, 400, 0, NULL));
    spool_release(spool, INT64_MAX);
    assert_true(spool_add(spool, 0, 4, bytes, 400, 0, NULL));
    assert_false(spool_add(spool, 0, 5, bytes, 400, 0, NULL));
    spool_free(spool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEDIA_TEST(records_from_several_threads_survive_many_turns_of_the_ring),
        MEDIA_TEST(a_full_spool_refuses_until_space_is_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
