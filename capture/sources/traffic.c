#include "capture/sources/traffic.h"

#include <math.h>

#include "capture/sources/request_events.h"
#include "util/text.h"

/* As JSON; the trees take about three times as much. Beyond it, the oldest request is written as
 * unfinished. */
#define HELD_LIMIT_BYTES (12 << 20)
#define HEADERS_PATIENCE_US SECOND_US
#define BODY_PATIENCE_US (10 * SECOND_US)
/* What a page asks for this soon is a part of its load. */
#define LOAD_US (10 * SECOND_US)

static struct request_record *find(const struct traffic *traffic, const char *id)
{
    for (size_t i = traffic->open.count; i-- > 0;) {
        if (strcmp(traffic->open.items[i]->id, id) == 0)
            return traffic->open.items[i];
    }
    return NULL;
}

static void drop_from(struct request_record **items, size_t *count,
                      const struct request_record *record)
{
    for (size_t i = *count; i-- > 0;) {
        if (items[i] == record) {
            memmove((void *)&items[i], (void *)&items[i + 1], (--*count - i) * sizeof(void *));
            return;
        }
    }
}

static void write_out(struct traffic *traffic, struct request_record *record)
{
    struct cdp_session window = targets_window(traffic->targets).session;
    struct wait wait = wait_within((struct wait){traffic->deadline_us}, BODY_PATIENCE_US);
    int64_t until_us = traffic->end_us ? traffic->end_us : clock_now_us();
    request_record_write(record, &window, until_us, wait, traffic->writer);
    drop_from(traffic->open.items, &traffic->open.count, record);
    drop_from(traffic->ended.items, &traffic->ended.count, record);
    traffic->held_bytes -= record->held_bytes;
    request_record_free(record);
}

static void begin_page(struct traffic *traffic, const cJSON *params)
{
    struct target window = targets_window(traffic->targets);
    if (!text_equals(json_string(params, "type", ""), "Document") ||
        !text_equals(json_string(params, "frameId", ""), window.id) ||
        json_get(params, "redirectResponse"))
        return;
    VECTOR_PUSH(&traffic->pages,
                (struct har_page){xstrdup(json_string(params, "request.url", "")),
                                  json_number(params, "wallTime", 0), -1, -1, clock_now_us()});
    traffic->page_start_s = json_number(params, "timestamp", 0);
}

static void time_page(struct traffic *traffic, const struct cdp_session *session,
                      const char *method, const cJSON *params)
{
    struct target window = targets_window(traffic->targets);
    double ms = (json_number(params, "timestamp", 0) - traffic->page_start_s) * 1000;
    if (!traffic->pages.count || !text_equals(session->id, window.session.id) || ms < 0)
        return;
    struct har_page *page = &traffic->pages.items[traffic->pages.count - 1];
    *(text_equals(method, "Page.loadEventFired") ? &page->load_ms : &page->content_load_ms) = ms;
}

static void assign_page(const struct traffic *traffic, struct request_record *record)
{
    record->page = traffic->pages.count;
    int64_t end_us = record->page ? traffic->pages.items[record->page - 1].started_us + LOAD_US : 0;
    record->load_end_us = clock_now_us() < end_us ? end_us : 0;
}

static void apply(struct traffic *traffic, const struct request_event *event,
                  const struct cdp_session *session, cJSON *params, size_t size_bytes)
{
    const char *id = json_string(params, "requestId", "");
    struct request_record *record = find(traffic, id);
    if (!event->may_be_first && !(record && record->hops.count))
        return;
    if (!record) {
        record = xalloc(sizeof *record);
        snprintf(record->id, sizeof record->id, "%s", id);
        VECTOR_PUSH(&traffic->open, record);
    }
    if (!record->hops.count)
        assign_page(traffic, record);
    if (text_starts_with(event->method, "Network.") && !strstr(event->method, "ExtraInfo"))
        record->session = *session;
    record->last_s = fmax(record->last_s, json_number(params, "timestamp", 0));
    record->last_us = clock_now_us();
    if (event->is_kept) {
        record->held_bytes += size_bytes;
        traffic->held_bytes += size_bytes;
    }
    bool had_ended = record->ended_us;
    traffic->lost_events += !event->apply(record, params);
    if (record->ended_us && !request_record_awaits_headers(record))
        write_out(traffic, record);
    else if (record->ended_us && !had_ended)
        VECTOR_PUSH(&traffic->ended, record);
}

/* Its response has come, and nothing since: the page has not read it, and so it never ends. */
static bool is_abandoned(const struct request_record *record, int64_t from_us)
{
    return record->last_us < from_us && !record->is_web_socket && !record->messages &&
           (!record->hops.count || record->hops.items[record->hops.count - 1].response);
}

/* Keeps the open requests of an endless capture from growing. */
static void trim_open(struct traffic *traffic)
{
    int64_t now_us = clock_now_us();
    int64_t from_us = now_us - traffic->window->span_us;
    if (now_us - traffic->trimmed_us < traffic->window->span_us / 2)
        return;
    traffic->trimmed_us = now_us;
    for (size_t i = traffic->open.count; i-- > 0;) {
        if (is_abandoned(traffic->open.items[i], from_us))
            write_out(traffic, traffic->open.items[i]);
        else
            request_record_trim_messages(traffic->open.items[i], from_us);
    }
}

void traffic_add(struct traffic *traffic, const struct cdp_session *session, const char *method,
                 cJSON *params, size_t size_bytes)
{
    if (text_starts_with(method, "Page."))
        time_page(traffic, session, method, params);
    if (text_equals(method, "Network.requestWillBeSent"))
        begin_page(traffic, params);
    for (size_t i = 0; i < COUNT_OF(request_events); i++) {
        if (text_equals(method, request_events[i].method))
            apply(traffic, &request_events[i], session, params, size_bytes);
    }
    while (traffic->held_bytes > HELD_LIMIT_BYTES)
        write_out(traffic, traffic->open.items[0]);
    if (traffic->window)
        trim_open(traffic);
}

void traffic_write_overdue(struct traffic *traffic)
{
    while (traffic->ended.count &&
           clock_now_us() - traffic->ended.items[0]->ended_us > HEADERS_PATIENCE_US)
        write_out(traffic, traffic->ended.items[0]);
}

/* Returns the number of the page that was showing at `from_us`, or of the first. */
static size_t copy_pages(const struct traffic *traffic, int64_t from_us, struct traffic *saved)
{
    size_t first = traffic->pages.count;
    while (first > 0 && traffic->pages.items[first - 1].started_us > from_us)
        first--;
    for (size_t i = 0; i < traffic->pages.count; i++) {
        struct har_page page = traffic->pages.items[i];
        page.url = i + 1 >= first ? xstrdup(page.url) : NULL;
        VECTOR_PUSH(&saved->pages, page);
    }
    return first;
}

bool traffic_copy_window(struct traffic *traffic, int64_t from_us, struct traffic *saved,
                         struct error *err)
{
    size_t first_page = copy_pages(traffic, from_us, saved);
    if (!har_writer_check(traffic->writer, err) ||
        !har_window_copy(traffic->window, from_us, first_page, saved->writer, err))
        return false;
    struct cdp_session window = targets_window(traffic->targets).session;
    struct wait wait = wait_for(BODY_PATIENCE_US);
    for (size_t i = 0; i < traffic->open.count; i++) {
        struct request_record *record = traffic->open.items[i];
        bool is_old = record->page < first_page
                          ? record->last_us < from_us
                          : is_abandoned(record, from_us) && !request_record_is_of_load(record);
        if (is_old)
            continue;
        request_record_trim_messages(record, from_us);
        request_record_write(record, &window, saved->end_us, wait, saved->writer);
    }
    return true;
}

void traffic_write_rest(struct traffic *traffic)
{
    while (traffic->open.count)
        write_out(traffic, traffic->open.items[0]);
}

void traffic_free(struct traffic *traffic)
{
    for (size_t i = 0; i < traffic->pages.count; i++)
        free(traffic->pages.items[i].url);
    free(traffic->pages.items);
    free((void *)traffic->open.items);
    free((void *)traffic->ended.items);
}
