#include "capture/page/page_history.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "capture/page/logs.h"
#include "capture/page/remote_value.h"
#include "capture/page/requests.h"
#include "capture/redact/redactor.h"
#include "trace/har_summary.h"
#include "util/json_value.h"
#include "util/text.h"

#define MAX_TEXT 8000
#define MAX_URL 2000
#define MAX_STACK_FRAMES 8

struct slot {
    char *key; /* finds the record again; NULL once it is complete */
    cJSON *record;
};

struct ring {
    struct slot slots[PAGE_HISTORY_SIZE];
    uint64_t count;
    uint64_t cleared;
};

struct page_history {
    struct cdp *cdp;
    int64_t start_us;
    pthread_mutex_t lock;
    struct ring rings[PAGE_HISTORY_KINDS];
};

double page_history_now_ms(const struct page_history *history)
{
    return round((double)(clock_now_us() - history->start_us) / MILLISECOND_US);
}

static void add_take(struct page_history *history, enum page_history_kind kind, const char *key,
                     cJSON *record)
{
    cJSON_AddNumberToObject(record, "timeMs", page_history_now_ms(history));
    pthread_mutex_lock(&history->lock);
    struct ring *ring = &history->rings[kind];
    struct slot *slot = &ring->slots[ring->count++ % PAGE_HISTORY_SIZE];
    cJSON_Delete(slot->record);
    slot->record = record;
    xstrset(&slot->key, key);
    pthread_mutex_unlock(&history->lock);
}

static uint64_t oldest_kept(const struct ring *ring)
{
    return ring->count > PAGE_HISTORY_SIZE ? ring->count - PAGE_HISTORY_SIZE : 0;
}

/* Needs the lock. */
static struct slot *find(struct page_history *history, enum page_history_kind kind, const char *key)
{
    struct ring *ring = &history->rings[kind];
    for (uint64_t i = ring->count; i-- > oldest_kept(ring);) {
        if (text_equals(ring->slots[i % PAGE_HISTORY_SIZE].key, key))
            return &ring->slots[i % PAGE_HISTORY_SIZE];
    }
    return NULL;
}

static void add_text(cJSON *record, const char *name, const char *text, size_t limit)
{
    size_t size = strlen(text);
    size_t kept = text_cut(text, size, limit);
    char *cut =
        kept < size ? xasprintf("%.*s… (%zu more bytes)", (int)kept, text, size - kept) : NULL;
    cJSON_AddStringToObject(record, name, cut ? cut : text);
    free(cut);
}

/* Lines */

static cJSON *line_record(const char *type, const char *text)
{
    cJSON *record = cJSON_CreateObject();
    cJSON_AddStringToObject(record, "type", type);
    add_text(record, "text", text, MAX_TEXT);
    return record;
}

static void append_stack(struct buffer *out, const cJSON *stack)
{
    int count = 0;
    const cJSON *frames = json_get(stack, "callFrames");
    const cJSON *frame;
    cJSON_ArrayForEach (frame, frames) {
        if (*json_string(frame, "url", "") && count++ < MAX_STACK_FRAMES)
            remote_frame_append(out, frame);
    }
}

/* A logged Error has its own stack in its text, which says more than that of the call. */
static cJSON *error_entry(const char *type, const char *text, const cJSON *call_stack)
{
    const char *own = strstr(text, "\n    at ");
    char *message = xstrndup(text, own ? (size_t)(own - text) : strlen(text));
    struct buffer stack = {0};
    if (!own)
        append_stack(&stack, call_stack);
    cJSON *record = line_record(type, message);
    add_text(record, "stack", own ? own : buffer_text(&stack), MAX_TEXT);
    buffer_free(&stack);
    free(message);
    return record;
}

static void on_line(void *context, const struct cdp_event *event)
{
    const char *type = json_string(event->params, "type", "");
    const char *text = json_string(event->params, "text", "");
    if (text_starts_with(type, "http ") || text_equals(type, "request failed"))
        return;
    add_take(context, PAGE_HISTORY_CONSOLE, NULL, line_record(type, text));
    if (text_equals(type, "page error") || text_equals(type, "error") ||
        text_equals(type, "assert"))
        add_take(context, PAGE_HISTORY_ERRORS, NULL,
                 error_entry(type, text, json_get(event->params, "stackTrace")));
}

/* Requests */

static void add_url(cJSON *record, const char *url)
{
    char *masked = redact_url(url, READING_MASK);
    add_text(record, "url", masked, MAX_URL);
    free(masked);
}

static void on_request_began(void *history, const struct cdp_event *event)
{
    const cJSON *request = event->params;
    cJSON *record = json_make("{method:%s}", json_string(request, "method", ""));
    add_url(record, json_string(request, "url", ""));
    json_set(&record, "resource:%s", json_string(request, "resource", ""));
    add_take(history, PAGE_HISTORY_REQUESTS, json_string(request, "requestId", ""), record);
}

static void on_request_changed(void *context, const struct cdp_event *event)
{
    static const char *const outcome[] = {"status", "mocked", "failure", "sizeBytes"};
    struct page_history *history = context;
    const cJSON *request = event->params;
    pthread_mutex_lock(&history->lock);
    struct slot *slot = find(history, PAGE_HISTORY_REQUESTS, json_string(request, "requestId", ""));
    for (size_t i = 0; slot && i < COUNT_OF(outcome); i++) {
        if (json_get(request, outcome[i]))
            json_set_take(&slot->record, outcome[i],
                          cJSON_Duplicate(json_get(request, outcome[i]), false));
    }
    if (slot && text_equals(event->method, REQUEST_ENDED)) {
        json_set(&slot->record, "durationMs:%f",
                 page_history_now_ms(history) - json_number(slot->record, "timeMs", 0));
        xstrset(&slot->key, NULL);
    }
    pthread_mutex_unlock(&history->lock);
}

bool page_history_request_failed(const cJSON *request)
{
    double status = json_number(request, "status", 0);
    return status >= 400 || har_broke_off(status, json_string(request, "failure", NULL));
}

void page_history_describe_request(struct buffer *out, const cJSON *request)
{
    const char *failure = json_string(request, "failure", NULL);
    buffer_printf(out, "%s ", json_string(request, "method", ""));
    if (json_get(request, "status"))
        buffer_printf(out, "%.0f", json_number(request, "status", 0));
    else
        buffer_puts(out, failure ? "failed" : "pending");
    buffer_printf(out, " %s", json_string(request, "url", ""));
    if (failure && json_number(request, "status", 0) < 400 && page_history_request_failed(request))
        buffer_printf(out, " %s", failure);
    if (json_get(request, "mocked"))
        buffer_puts(out, " (mocked)");
}

/* Actions */

void page_history_add_action(struct page_history *history, const char *by, const char *action,
                             const char *effects)
{
    cJSON *record = cJSON_CreateObject();
    cJSON_AddStringToObject(record, "by", by);
    add_text(record, "action", action, MAX_URL);
    if (effects)
        add_text(record, "effects", effects, MAX_URL);
    add_take(history, PAGE_HISTORY_ACTIONS, effects ? NULL : action, record);
}

void page_history_add_effects(struct page_history *history, const char *action, const char *effects)
{
    pthread_mutex_lock(&history->lock);
    struct slot *slot = find(history, PAGE_HISTORY_ACTIONS, action);
    if (slot) {
        add_text(slot->record, "effects", effects, MAX_URL);
        xstrset(&slot->key, NULL);
    }
    pthread_mutex_unlock(&history->lock);
}

/* The whole */

struct page_history *page_history_new(struct cdp *cdp)
{
    static const struct cdp_handler handlers[] = {
        {LOG_LINE, on_line},
        {REQUEST_BEGAN, on_request_began},
        {REQUEST_ANSWERED, on_request_changed},
        {REQUEST_ENDED, on_request_changed},
        {0},
    };
    struct page_history *history = xalloc(sizeof *history);
    history->cdp = cdp;
    history->start_us = clock_now_us();
    pthread_mutex_init(&history->lock, NULL);
    cdp_listen(cdp, NULL, handlers, history);
    return history;
}

uint64_t page_history_count(struct page_history *history, enum page_history_kind kind)
{
    pthread_mutex_lock(&history->lock);
    uint64_t count = history->rings[kind].count;
    pthread_mutex_unlock(&history->lock);
    return count;
}

cJSON *page_history_copy(struct page_history *history, enum page_history_kind kind,
                         uint64_t skipped, uint64_t *lost)
{
    cJSON *records = cJSON_CreateArray();
    pthread_mutex_lock(&history->lock);
    const struct ring *ring = &history->rings[kind];
    uint64_t wanted = MAX(skipped, ring->cleared);
    uint64_t first = MAX(wanted, oldest_kept(ring));
    for (uint64_t i = first; i < ring->count; i++)
        cJSON_AddItemToArray(records,
                             cJSON_Duplicate(ring->slots[i % PAGE_HISTORY_SIZE].record, true));
    pthread_mutex_unlock(&history->lock);
    if (lost)
        *lost = first - wanted;
    return records;
}

void page_history_clear(struct page_history *history, enum page_history_kind kind)
{
    pthread_mutex_lock(&history->lock);
    history->rings[kind].cleared = history->rings[kind].count;
    pthread_mutex_unlock(&history->lock);
}

void page_history_free(struct page_history *history)
{
    if (!history)
        return;
    cdp_unlisten(history->cdp, history);
    for (size_t kind = 0; kind < PAGE_HISTORY_KINDS; kind++) {
        for (size_t i = 0; i < PAGE_HISTORY_SIZE; i++) {
            free(history->rings[kind].slots[i].key);
            cJSON_Delete(history->rings[kind].slots[i].record);
        }
    }
    free(history);
}
