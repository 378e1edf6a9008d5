#include "capture/verbs/page_history.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "capture/app/app.h"
#include "capture/page/logs.h"
#include "capture/page/remote_value.h"
#include "capture/redact/redactor.h"
#include "trace/har_summary.h"
#include "util/text.h"

#define MAX_TEXT 8000
#define MAX_URL 2000
#define MAX_STACK_FRAMES 8

struct slot {
    char *key; /* finds the record again; NULL once it is complete */
    cJSON *record;
};

struct ring {
    struct slot slots[ANNALS_SIZE];
    uint64_t count;
    uint64_t cleared;
};

struct annals {
    struct cdp *cdp;
    int64_t start_us;
    pthread_mutex_t lock;
    struct ring rings[ANNALS_KINDS];
};

double annals_now_ms(const struct annals *annals)
{
    return round((double)(clock_now_us() - annals->start_us) / MILLISECOND_US);
}

static void add_take(struct annals *annals, enum annals_kind kind, const char *key, cJSON *record)
{
    cJSON_AddNumberToObject(record, "timeMs", annals_now_ms(annals));
    pthread_mutex_lock(&annals->lock);
    struct ring *ring = &annals->rings[kind];
    struct slot *slot = &ring->slots[ring->count++ % ANNALS_SIZE];
    cJSON_Delete(slot->record);
    slot->record = record;
    xstrset(&slot->key, key);
    pthread_mutex_unlock(&annals->lock);
}

static uint64_t oldest_kept(const struct ring *ring)
{
    return ring->count > ANNALS_SIZE ? ring->count - ANNALS_SIZE : 0;
}

/* Needs the lock. */
static struct slot *find(struct annals *annals, enum annals_kind kind, const char *key)
{
    struct ring *ring = &annals->rings[kind];
    for (uint64_t i = ring->count; i-- > oldest_kept(ring);) {
        if (text_equals(ring->slots[i % ANNALS_SIZE].key, key))
            return &ring->slots[i % ANNALS_SIZE];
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
    add_take(context, ANNALS_CONSOLE, NULL, line_record(type, text));
    if (text_equals(type, "page error") || text_equals(type, "error") ||
        text_equals(type, "assert"))
        add_take(context, ANNALS_ERRORS, NULL,
                 error_entry(type, text, json_get(event->params, "stackTrace")));
}

/* Requests */

static void add_url(cJSON *record, const char *url)
{
    char *masked = redact_url(url, READING_MASK);
    add_text(record, "url", masked, MAX_URL);
    free(masked);
}

static void update_request(struct annals *annals, const struct cdp_event *event,
                           const char *status_path, bool ended)
{
    const cJSON *params = event->params;
    pthread_mutex_lock(&annals->lock);
    struct slot *slot = find(annals, ANNALS_REQUESTS, json_string(params, "requestId", ""));
    if (slot) {
        cJSON *record = slot->record;
        const char *failure = json_string(params, "errorText", NULL);
        if (status_path && !json_get(record, "status"))
            cJSON_AddNumberToObject(record, "status", json_number(params, status_path, 0));
        if (failure)
            cJSON_AddStringToObject(record, "failure", *failure ? failure : "blocked");
        if (json_get(params, "encodedDataLength"))
            cJSON_AddNumberToObject(record, "sizeBytes",
                                    json_number(params, "encodedDataLength", 0));
        if (ended) {
            cJSON_AddNumberToObject(record, "durationMs",
                                    annals_now_ms(annals) - json_number(record, "timeMs", 0));
            xstrset(&slot->key, NULL);
        }
    }
    pthread_mutex_unlock(&annals->lock);
}

static void on_request(void *context, const struct cdp_event *event)
{
    const cJSON *params = event->params;
    const char *url = json_string(params, "request.url", "");
    if (json_get(params, "redirectResponse"))
        update_request(context, event, "redirectResponse.status", true);
    if (text_starts_with(url, "data:") || text_ends_with(url, "/favicon.ico") ||
        app_url_is_ours(url))
        return;
    cJSON *record = cJSON_CreateObject();
    cJSON_AddStringToObject(record, "method", json_string(params, "request.method", "GET"));
    add_url(record, url);
    cJSON_AddStringToObject(record, "resource", json_string(params, "type", "Other"));
    add_take(context, ANNALS_REQUESTS, json_string(params, "requestId", ""), record);
}

static void on_response(void *context, const struct cdp_event *event)
{
    update_request(context, event, "response.status", false);
}

static void on_end(void *context, const struct cdp_event *event)
{
    update_request(context, event, NULL, true);
}

bool annals_request_failed(const cJSON *request)
{
    double status = json_number(request, "status", 0);
    return status >= 400 || har_broke_off(status, json_string(request, "failure", NULL));
}

void annals_describe_request(struct buffer *out, const cJSON *request)
{
    const char *failure = json_string(request, "failure", NULL);
    buffer_printf(out, "%s ", json_string(request, "method", ""));
    if (json_get(request, "status"))
        buffer_printf(out, "%.0f", json_number(request, "status", 0));
    else
        buffer_puts(out, failure ? "failed" : "pending");
    buffer_printf(out, " %s", json_string(request, "url", ""));
    if (failure && json_number(request, "status", 0) < 400 && annals_request_failed(request))
        buffer_printf(out, " %s", failure);
}

/* Actions */

void annals_add_action(struct annals *annals, const char *by, const char *action,
                       const char *effects)
{
    cJSON *record = cJSON_CreateObject();
    cJSON_AddStringToObject(record, "by", by);
    add_text(record, "action", action, MAX_URL);
    if (effects)
        add_text(record, "effects", effects, MAX_URL);
    add_take(annals, ANNALS_ACTIONS, effects ? NULL : action, record);
}

void annals_add_effects(struct annals *annals, const char *action, const char *effects)
{
    pthread_mutex_lock(&annals->lock);
    struct slot *slot = find(annals, ANNALS_ACTIONS, action);
    if (slot) {
        add_text(slot->record, "effects", effects, MAX_URL);
        xstrset(&slot->key, NULL);
    }
    pthread_mutex_unlock(&annals->lock);
}

/* The whole */

struct annals *annals_new(struct cdp *cdp)
{
    static const struct cdp_handler handlers[] = {
        {LOG_LINE, on_line},
        {"Network.requestWillBeSent", on_request},
        {"Network.responseReceived", on_response},
        {"Network.loadingFinished", on_end},
        {"Network.loadingFailed", on_end},
        {0},
    };
    struct annals *annals = xalloc(sizeof *annals);
    annals->cdp = cdp;
    annals->start_us = clock_now_us();
    pthread_mutex_init(&annals->lock, NULL);
    cdp_listen(cdp, NULL, handlers, annals);
    return annals;
}

uint64_t annals_count(struct annals *annals, enum annals_kind kind)
{
    pthread_mutex_lock(&annals->lock);
    uint64_t count = annals->rings[kind].count;
    pthread_mutex_unlock(&annals->lock);
    return count;
}

cJSON *annals_copy(struct annals *annals, enum annals_kind kind, uint64_t skipped, uint64_t *lost)
{
    cJSON *records = cJSON_CreateArray();
    pthread_mutex_lock(&annals->lock);
    const struct ring *ring = &annals->rings[kind];
    uint64_t wanted = MAX(skipped, ring->cleared);
    uint64_t first = MAX(wanted, oldest_kept(ring));
    for (uint64_t i = first; i < ring->count; i++)
        cJSON_AddItemToArray(records, cJSON_Duplicate(ring->slots[i % ANNALS_SIZE].record, true));
    pthread_mutex_unlock(&annals->lock);
    if (lost)
        *lost = first - wanted;
    return records;
}

void annals_clear(struct annals *annals, enum annals_kind kind)
{
    pthread_mutex_lock(&annals->lock);
    annals->rings[kind].cleared = annals->rings[kind].count;
    pthread_mutex_unlock(&annals->lock);
}

void annals_free(struct annals *annals)
{
    if (!annals)
        return;
    cdp_unlisten(annals->cdp, annals);
    for (size_t kind = 0; kind < ANNALS_KINDS; kind++) {
        for (size_t i = 0; i < ANNALS_SIZE; i++) {
            free(annals->rings[kind].slots[i].key);
            cJSON_Delete(annals->rings[kind].slots[i].record);
        }
    }
    free(annals);
}
