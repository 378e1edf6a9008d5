#include "capture/clock/loads.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "capture/redact/redactor.h"
#include "util/string_list.h"
#include "util/text.h"

/* No event tells that a navigation was not begun after all, or that a body will never be read. */
#define SILENCE_US (150 * MILLISECOND_US)
/* What has arrived takes a moment to reach the page. */
#define DELIVERY_US (8 * MILLISECOND_US)
#define MAX_ADDRESS_LENGTH 2000

struct load {
    char id[CDP_ID_SIZE]; /* of a request, or of a frame that is navigating */
    char session_id[CDP_ID_SIZE];
    char frame_id[CDP_ID_SIZE];
    char loader_id[CDP_ID_SIZE];
    char *address; /* the URL without its query */
    bool is_fetch;
    int64_t expires_us;
};

struct loads {
    struct cdp *cdp;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    VECTOR(struct load) under_way;
    struct string_list endless; /* addresses */
};

/* These need the lock. */

static struct load *find(struct loads *loads, const char *id)
{
    for (size_t i = loads->under_way.count; i-- > 0;) {
        if (text_equals(loads->under_way.items[i].id, id))
            return &loads->under_way.items[i];
    }
    return NULL;
}

static void forget(struct loads *loads, struct load *load)
{
    free(load->address);
    *load = loads->under_way.items[--loads->under_way.count];
}

static void forget_all(struct loads *loads)
{
    while (loads->under_way.count > 0)
        free(loads->under_way.items[--loads->under_way.count].address);
}

static bool is_endless(const struct loads *loads, const char *address)
{
    for (size_t i = 0; i < loads->endless.count; i++) {
        if (text_equals(loads->endless.items[i], address))
            return true;
    }
    return false;
}

static void end_soon(struct loads *loads, struct load *load, int64_t delay_us)
{
    if (load)
        load->expires_us = clock_now_us() + delay_us;
    pthread_cond_broadcast(&loads->changed);
}

/* Listening */

static void begin(struct loads *loads, const struct cdp_event *event, const char *id,
                  const char *url, int64_t expires_us)
{
    struct load load = {.address = xstrndup(url, MIN(strcspn(url, "?#"), MAX_ADDRESS_LENGTH)),
                        .is_fetch = text_equals(json_string(event->params, "type", ""), "Fetch"),
                        .expires_us = expires_us};
    snprintf(load.id, CDP_ID_SIZE, "%s", id);
    snprintf(load.session_id, CDP_ID_SIZE, "%s", event->session.id);
    snprintf(load.frame_id, CDP_ID_SIZE, "%s", json_string(event->params, "frameId", ""));
    snprintf(load.loader_id, CDP_ID_SIZE, "%s", json_string(event->params, "loaderId", ""));
    pthread_mutex_lock(&loads->lock);
    struct load *before = find(loads, id);
    if (before)
        forget(loads, before);
    if (is_endless(loads, load.address))
        free(load.address);
    else
        VECTOR_PUSH(&loads->under_way, load);
    pthread_mutex_unlock(&loads->lock);
}

/* Media elements say for themselves when they lack data. */
static void on_request(void *context, const struct cdp_event *event)
{
    const char *type = json_string(event->params, "type", "");
    if (!text_equals(type, "Media") && !text_equals(type, "EventSource") &&
        !text_equals(type, "Ping") && !text_equals(type, "Prefetch"))
        begin(context, event, json_string(event->params, "requestId", ""),
              json_string(event->params, "request.url", ""), INT64_MAX);
}

static void on_data(void *context, const struct cdp_event *event)
{
    struct loads *loads = context;
    pthread_mutex_lock(&loads->lock);
    struct load *load = find(loads, json_string(event->params, "requestId", ""));
    if (load && load->is_fetch)
        end_soon(loads, load, SILENCE_US);
    pthread_mutex_unlock(&loads->lock);
}

static void on_end(void *context, const struct cdp_event *event)
{
    struct loads *loads = context;
    const char *frame_id = json_string(event->params, "frameId", "");
    pthread_mutex_lock(&loads->lock);
    end_soon(loads, find(loads, json_string(event->params, "requestId", frame_id)), DELIVERY_US);
    pthread_mutex_unlock(&loads->lock);
}

/* Bridges the time until the browser makes the request, or has parsed a document that needs none.
 */
static void on_navigation(void *context, const struct cdp_event *event)
{
    begin(context, event, json_string(event->params, "frameId", ""), "",
          clock_now_us() + SILENCE_US);
}

/* The requests of a document that has gone never end. */
static void on_gone(void *context, const struct cdp_event *event)
{
    struct loads *loads = context;
    const cJSON *frame = json_get(event->params, "frame");
    const char *frame_id = json_string(frame, "id", json_string(event->params, "frameId", NULL));
    const char *session_id = json_string(event->params, "sessionId", NULL);
    pthread_mutex_lock(&loads->lock);
    for (size_t i = 0; i < loads->under_way.count; i++) {
        struct load *load = &loads->under_way.items[i];
        if (text_equals(load->session_id, session_id) ||
            (text_equals(load->frame_id, frame_id) &&
             !text_equals(load->loader_id, json_string(frame, "loaderId", NULL))))
            end_soon(loads, load, SILENCE_US);
    }
    pthread_mutex_unlock(&loads->lock);
}

struct loads *loads_new(struct cdp *cdp)
{
    static const struct cdp_handler handlers[] = {
        {"Network.requestWillBeSent", on_request},
        {"Network.responseReceived", on_data},
        {"Network.dataReceived", on_data},
        {"Network.loadingFinished", on_end},
        {"Network.loadingFailed", on_end},
        {"Page.frameRequestedNavigation", on_navigation},
        {"Page.frameStartedLoading", on_navigation},
        {"Page.windowOpen", on_navigation},
        {"Page.frameStoppedLoading", on_end},
        {"Page.frameNavigated", on_gone},
        {"Page.frameDetached", on_gone},
        {"Target.detachedFromTarget", on_gone},
        {0},
    };
    struct loads *loads = xalloc(sizeof *loads);
    *loads = (struct loads){
        .cdp = cdp, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, loads);
    return loads;
}

/* Waiting */

/* Returns when the last of those that are left will expire; 0 if none is. Needs the lock. */
static int64_t forget_expired(struct loads *loads)
{
    int64_t now_us = clock_now_us();
    int64_t last_us = 0;
    for (size_t i = loads->under_way.count; i-- > 0;) {
        struct load *load = &loads->under_way.items[i];
        if (load->expires_us <= now_us)
            forget(loads, load);
        else
            last_us = MAX(last_us, load->expires_us);
    }
    return last_us;
}

bool loads_are_under_way(struct loads *loads)
{
    pthread_mutex_lock(&loads->lock);
    bool are_under_way = loads->under_way.count > 0;
    pthread_mutex_unlock(&loads->lock);
    return are_under_way;
}

bool loads_await(struct loads *loads, struct wait wait)
{
    pthread_mutex_lock(&loads->lock);
    bool were_under_way = loads->under_way.count > 0;
    for (int64_t last_us; (last_us = forget_expired(loads)) && wait_check(wait, NULL);)
        wait_on((struct wait){MIN(last_us, wait.deadline_us)}, &loads->changed, &loads->lock, NULL);
    pthread_mutex_unlock(&loads->lock);
    return were_under_way;
}

cJSON *loads_abandon(struct loads *loads)
{
    cJSON *phrases = cJSON_CreateArray();
    pthread_mutex_lock(&loads->lock);
    for (size_t i = 0; i < loads->under_way.count; i++) {
        const char *address = loads->under_way.items[i].address;
        if (!*address || is_endless(loads, address))
            continue;
        VECTOR_PUSH(&loads->endless, xstrdup(address));
        char *shown = redact_url(address, REDACTED);
        char *phrase = xasprintf("the slow or endless request for %s", shown);
        cJSON_AddItemToArray(phrases, cJSON_CreateString(phrase));
        free(phrase);
        free(shown);
    }
    forget_all(loads);
    pthread_mutex_unlock(&loads->lock);
    return phrases;
}

void loads_free(struct loads *loads)
{
    if (!loads)
        return;
    cdp_unlisten(loads->cdp, loads);
    forget_all(loads);
    free(loads->under_way.items);
    string_list_free(&loads->endless);
    free(loads);
}
