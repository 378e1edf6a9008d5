#include "tests/unit/unit.h"
#include "trace/har_window.h"
#include "util/json.h"
#include "util/wait.h"

#define SPAN_US (60 * SECOND_US)

static void add(struct har_window *window, int64_t age_s, size_t page, bool is_of_load,
                const char *name)
{
    struct buffer json = {0};
    buffer_printf(&json, "\"%s\"", name);
    struct har_entry entry = {
        .page = page, .last_us = clock_now_us() - age_s * SECOND_US, .is_of_load = is_of_load};
    assert_true(har_window_add(window, &entry, &json, NULL));
    buffer_free(&json);
}

static void assert_copies(const struct har_window *window, size_t first_page, const char *expected)
{
    struct har_writer *writer = har_writer_open("a.har", "0", NULL);
    assert_true(har_window_copy(window, clock_now_us() - SPAN_US / 2, first_page, writer, NULL));
    assert_true(har_writer_finish(writer, NULL, 0, 0, 0, NULL));
    har_writer_free(writer);
    struct buffer text = {0}, names = {0};
    assert_true(files_read("a.har", SIZE_MAX, &text, NULL));
    cJSON *har = json_parse(text.data, text.size);
    const cJSON *entries = json_get(har, "log.entries"), *entry;
    cJSON_ArrayForEach (entry, entries)
        buffer_printf(&names, "%s ", entry->valuestring);
    assert_drained(&names, expected);
    cJSON_Delete(har);
    buffer_free(&text);
}

TEST(only_the_last_load_outlasts_the_span)
{
    struct har_window window = har_window_make("window", SPAN_US);
    add(&window, 900, 1, true, "first-page");
    add(&window, 800, 2, true, "page");
    add(&window, 800, 2, true, "script");
    for (int age_s = 700; age_s > 35; age_s--)
        add(&window, age_s, 2, false, "poll");
    add(&window, 10, 2, false, "order");
    assert_copies(&window, 2, "page script order ");
    assert_copies(&window, 3, "order ");
    assert_int_equal(window.load.records.count, 2);
    assert_in_range(window.recent.records.count, 20, 35);
    har_window_free(&window);
}

TEST(a_log_stays_near_its_limit_and_keeps_the_newest)
{
    struct rolling_log log = {.neighbour_path = "log", .limit_bytes = 100000};
    char bytes[1000];
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        memset(bytes, i, sizeof bytes);
        struct rolling_record record = {.number = i, .size = 1 + seeded_below(&seed, 1000)};
        assert_true(rolling_log_add(&log, record, bytes, NULL));
        rolling_log_drop(&log, rolling_log_count_expired(&log, 0));
        assert_in_range(log.size_bytes, i < 1000 ? 0 : 85000, 100000);
    }
    struct buffer read = {0};
    for (size_t i = 0; i < log.records.count; i++) {
        const struct rolling_record *record = &log.records.items[i];
        assert_int_equal(record->number, 5000 - log.records.count + i);
        assert_true(rolling_log_read(record, &read, NULL));
        memset(bytes, (int)record->number, sizeof bytes);
        assert_memory_equal(read.data, bytes, record->size);
    }
    buffer_free(&read);
    rolling_log_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_scratch_folder(only_the_last_load_outlasts_the_span),
        test_in_scratch_folder(a_log_stays_near_its_limit_and_keeps_the_newest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
