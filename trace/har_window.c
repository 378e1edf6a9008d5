#include "trace/har_window.h"

#include "util/wait.h"

#define RECENT_LIMIT_BYTES (INT64_C(512) << 20)
#define LOAD_LIMIT_BYTES (INT64_C(128) << 20)

/* A record's `kind`. Its `number` is that of its page. */
enum {
    KIND_LATER,
    KIND_LOAD
};

struct har_window har_window_make(const char *neighbour_path, int64_t span_us)
{
    return (struct har_window){
        .span_us = span_us,
        .recent = {.neighbour_path = neighbour_path, .limit_bytes = RECENT_LIMIT_BYTES},
        .load = {.neighbour_path = neighbour_path, .limit_bytes = LOAD_LIMIT_BYTES},
    };
}

static bool keep_load(struct rolling_log *load, const struct rolling_record *record,
                      struct error *err)
{
    int64_t page = load->records.count ? load->records.items[0].number : record->number;
    if (record->number > page)
        rolling_log_free(load);
    if (record->number < page || load->size_bytes + (int64_t)record->size > load->limit_bytes)
        return true;
    struct buffer json = {0};
    bool ok =
        rolling_log_read(record, &json, err) && rolling_log_add(load, *record, json.data, err);
    buffer_free(&json);
    return ok;
}

bool har_window_add(struct har_window *window, const struct har_entry *entry,
                    const struct buffer *json, struct error *err)
{
    struct rolling_log *recent = &window->recent;
    struct rolling_record added = {.at_us = entry->last_us,
                                   .number = (int64_t)entry->page,
                                   .kind = entry->is_of_load ? KIND_LOAD : KIND_LATER,
                                   .size = json->size};
    bool ok = rolling_log_add(recent, added, json->data, err);
    size_t count = rolling_log_count_expired(recent, clock_now_us() - window->span_us);
    for (size_t i = 0; ok && i < count; i++) {
        const struct rolling_record *record = &recent->records.items[i];
        ok = record->kind != KIND_LOAD || keep_load(&window->load, record, err);
    }
    rolling_log_drop(recent, count);
    return ok;
}

bool har_window_copy(const struct har_window *window, int64_t from_us, size_t first_page,
                     struct har_writer *writer, struct error *err)
{
    const struct rolling_log *logs[] = {&window->load, &window->recent};
    struct buffer json = {0};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        for (size_t k = 0; ok && k < logs[i]->records.count; k++) {
            const struct rolling_record *record = &logs[i]->records.items[k];
            bool is_wanted_load =
                record->kind == KIND_LOAD && record->number >= (int64_t)first_page;
            if ((is_wanted_load || record->at_us >= from_us) &&
                (ok = rolling_log_read(record, &json, err)))
                har_writer_add_json(writer, &json);
        }
    }
    buffer_free(&json);
    return ok;
}

void har_window_free(struct har_window *window)
{
    rolling_log_free(&window->recent);
    rolling_log_free(&window->load);
}
