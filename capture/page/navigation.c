#include "capture/page/navigation.h"

#include "capture/page/certificates.h"
#include "util/text.h"

#define LOAD_GRACE_US (10 * SECOND_US)
#define VITE_CONNECT_US (2 * SECOND_US)
/* Vite's client reloads 20 or 50 ms after it is told to, and a page's timers keep their order. */
#define AFTER_VITE_TIMER                                                              \
    "new Promise((done) => (globalThis[Symbol.for('tabcap.realTime')] ?? globalThis)" \
    ".setTimeout(done, 70))"

struct navigation {
    const char *frame_id;
    bool ignores_blank; /* a new window's about:blank may still be on its way */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool committed;
    int64_t parsed_at_us;
    bool loaded;
    bool asking; /* whether the page may be left */
    bool refused;
    bool vite_connecting;
    bool vite_connected;
};

static void on_progress(void *context, const struct cdp_event *event)
{
    struct navigation *navigation = context;
    const cJSON *frame = json_get(event->params, "frame");
    pthread_mutex_lock(&navigation->lock);
    if (frame && !json_get(frame, "parentId")) {
        bool blank = text_equals(json_string(frame, "url", ""), "about:blank");
        navigation->committed = !blank || !navigation->ignores_blank;
        navigation->parsed_at_us = 0;
        navigation->loaded = false;
    } else if (!frame && navigation->committed) {
        navigation->parsed_at_us = clock_now_us();
        navigation->loaded |= text_equals(event->method, "Page.loadEventFired");
    }
    pthread_cond_signal(&navigation->changed);
    pthread_mutex_unlock(&navigation->lock);
}

static void on_dialog(void *context, const struct cdp_event *event)
{
    struct navigation *navigation = context;
    pthread_mutex_lock(&navigation->lock);
    navigation->refused |= navigation->asking && !json_bool(event->params, "result");
    navigation->asking = text_equals(json_string(event->params, "type", ""), "beforeunload");
    pthread_cond_signal(&navigation->changed);
    pthread_mutex_unlock(&navigation->lock);
}

static void on_console(void *context, const struct cdp_event *event)
{
    struct navigation *navigation = context;
    const char *text =
        json_string(cJSON_GetArrayItem(json_get(event->params, "args"), 0), "value", "");
    pthread_mutex_lock(&navigation->lock);
    navigation->vite_connecting |= text_equals(text, "[vite] connecting...");
    navigation->vite_connected |= text_equals(text, "[vite] connected.");
    pthread_cond_signal(&navigation->changed);
    pthread_mutex_unlock(&navigation->lock);
}

static void on_request(void *context, const struct cdp_event *event)
{
    struct navigation *navigation = context;
    pthread_mutex_lock(&navigation->lock);
    if (navigation->vite_connected &&
        text_equals(json_string(event->params, "reason", ""), "reload") &&
        text_equals(json_string(event->params, "frameId", ""), navigation->frame_id))
        navigation->committed = navigation->loaded = false;
    pthread_mutex_unlock(&navigation->lock);
}

/* After an edit with no tab open, Vite tells the next page that connects to reload. Returns once
 * that has begun, if it is to come. */
static void await_kept_reload(struct navigation *navigation, const struct cdp_session *session,
                              struct wait wait)
{
    wait = wait_within(wait, VITE_CONNECT_US);
    pthread_mutex_lock(&navigation->lock);
    while (navigation->vite_connecting && !navigation->vite_connected &&
           wait_on(wait, &navigation->changed, &navigation->lock, NULL))
        continue;
    bool connected = navigation->vite_connected;
    pthread_mutex_unlock(&navigation->lock);
    if (connected)
        cdp_call(session, wait, NULL, NULL, "Runtime.evaluate", "{expression:%s,awaitPromise:true}",
                 AFTER_VITE_TIMER);
}

static bool await_load(struct navigation *navigation, const struct cdp_session *session,
                       struct wait wait, bool *complete, struct error *err)
{
    bool ok = true;
    pthread_mutex_lock(&navigation->lock);
    while (ok && *complete && !navigation->loaded && !navigation->refused) {
        ok = cdp_check(session, err) && wait_on(wait, &navigation->changed, &navigation->lock, err);
        *complete =
            !navigation->parsed_at_us || clock_now_us() < navigation->parsed_at_us + LOAD_GRACE_US;
    }
    pthread_mutex_unlock(&navigation->lock);
    return ok;
}

bool navigation_go(const struct target *window, const char *url, bool may_be_vite, struct wait wait,
                   bool *complete, struct error *err)
{
    static const struct cdp_handler handlers[] = {
        {"Page.frameNavigated", on_progress},          {"Page.domContentEventFired", on_progress},
        {"Page.loadEventFired", on_progress},          {"Page.javascriptDialogOpening", on_dialog},
        {"Page.javascriptDialogClosed", on_dialog},    {"Runtime.consoleAPICalled", on_console},
        {"Page.frameRequestedNavigation", on_request}, {0},
    };
    const struct cdp_session *session = &window->session;
    struct navigation navigation = {window->id, url && !text_starts_with(url, "about:blank"),
                                    PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    *complete = true;
    cdp_listen(session->cdp, session->id, handlers, &navigation);
    cJSON *result = NULL;
    bool ok = url ? cdp_call(session, wait, &result, err, "Page.navigate", "{url:%s}", url)
                  : cdp_call(session, wait, NULL, err, "Page.reload", "{}");
    const char *failure = json_string(result, "errorText", "");
    bool same_document = url && !json_get(result, "loaderId");
    bool loads = ok && !*failure && !same_document;
    ok = loads ? await_load(&navigation, session, wait, complete, err) : ok;
    if (loads && ok && may_be_vite) {
        await_kept_reload(&navigation, session, wait);
        ok = await_load(&navigation, session, wait, complete, err);
    }
    cdp_unlisten(session->cdp, &navigation);
    /* The failure may come before the word that the dialog has closed. */
    if (navigation.refused || (*failure && navigation.asking))
        ok = error_set(err, ERROR_SCRIPT, "the page's beforeunload dialog was cancelled");
    else if (text_starts_with(failure, CERTIFICATE_ERROR))
        ok = error_set(err, ERROR_BROWSER, "%s (" CERTIFICATE_HINT ")", failure);
    else if (*failure)
        ok = error_set(err, ERROR_BROWSER, "%s", failure);
    cJSON_Delete(result);
    return ok;
}

/* Neither a route of the same document nor a page from the back/forward cache has a load event. */
static void on_travelled(void *context, const struct cdp_event *event)
{
    struct navigation *navigation = context;
    bool restored = text_equals(json_string(event->params, "type", ""), "BackForwardCacheRestore");
    bool in_frame = json_get(event->params, "frame.parentId") && !navigation->committed;
    bool same_document = !json_get(event->params, "frame") && !navigation->committed;
    on_progress(context, event);
    pthread_mutex_lock(&navigation->lock);
    navigation->loaded |= restored || in_frame || same_document;
    pthread_cond_signal(&navigation->changed);
    pthread_mutex_unlock(&navigation->lock);
}

/* The blank page that a window starts with is no part of its history for a user. */
static bool find_entry(const struct target *window, int distance, struct wait wait, double *id,
                       struct error *err)
{
    cJSON *history;
    if (!cdp_call(&window->session, wait, &history, err, "Page.getNavigationHistory", "{}"))
        return false;
    int index = (int)json_number(history, "currentIndex", 0) + distance;
    const cJSON *entry = cJSON_GetArrayItem(json_get(history, "entries"), index);
    bool found = entry && (index || !text_equals(json_string(entry, "url", ""), "about:blank"));
    *id = json_number(entry, "id", 0);
    cJSON_Delete(history);
    return found || error_set(err, ERROR_SCRIPT, "there is no page to go %s to",
                              distance < 0 ? "back" : "forward");
}

bool navigation_travel(const struct target *window, int distance, struct wait wait,
                       struct error *err)
{
    static const struct cdp_handler handlers[] = {
        {"Page.frameNavigated", on_travelled},
        {"Page.navigatedWithinDocument", on_travelled},
        {"Page.domContentEventFired", on_progress},
        {"Page.loadEventFired", on_progress},
        {"Page.javascriptDialogOpening", on_dialog},
        {"Page.javascriptDialogClosed", on_dialog},
        {0},
    };
    const struct cdp_session *session = &window->session;
    struct navigation navigation = {.frame_id = window->id,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .changed = PTHREAD_COND_INITIALIZER};
    double id;
    if (!find_entry(window, distance, wait, &id, err))
        return false;
    cdp_listen(session->cdp, session->id, handlers, &navigation);
    bool complete = true;
    bool ok =
        cdp_call(session, wait, NULL, err, "Page.navigateToHistoryEntry", "{entryId:%f}", id) &&
        await_load(&navigation, session, wait, &complete, err);
    cdp_unlisten(session->cdp, &navigation);
    return ok && (!navigation.refused ||
                  error_set(err, ERROR_SCRIPT, "the page's beforeunload dialog was cancelled"));
}
