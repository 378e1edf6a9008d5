#include "capture/sources/page_watch.h"

#include <string.h>

#include "capture/page/injection.h"
#include "util/embed.h"
#include "util/text.h"

EMBED(page_watch_source, "capture/sources/page_watch.js");

/* A document reports its open popup many times a second. One that has stopped is gone, or stuck. */
#define LONGEST_SPAN_MS 1e7
#define REPORT_LASTS_US SECOND_US

struct page_watch {
    struct page *page;
    struct injection *injection;
    pthread_mutex_t lock;
    struct page_state state;
    int64_t masked_us; /* when a masked popup was last seen open */
};

static void take_report(struct page_watch *watch, const char *report, int64_t now_us)
{
    struct page_state *state = &watch->state;
    if (text_starts_with(report, "pace ")) {
        char *rest;
        double frame_ms = strtod(report + strlen("pace "), &rest);
        double span_ms = strtod(rest, NULL);
        if (frame_ms > 0 && span_ms > 0 && span_ms < LONGEST_SPAN_MS) {
            state->animating_us += (int64_t)(span_ms * MILLISECOND_US);
            state->animation_frames += span_ms / frame_ms;
        }
        return;
    }
    if (text_equals(report, "locked") || text_equals(report, "unlocked")) {
        state->pointer_locked = text_equals(report, "locked");
        state->lock_changed_us = now_us;
        return;
    }
    if (text_equals(report, "masked"))
        watch->masked_us = now_us;
    bool shows = text_equals(report, "open") && now_us - watch->masked_us > REPORT_LASTS_US;
    state->popup_opened_us = shows ? state->popup_opened_us ?: now_us : 0;
    state->popup_seen_us = shows ? now_us : 0;
}

static void on_binding(void *context, const struct cdp_event *event)
{
    struct page_watch *watch = context;
    if (!text_equals(json_string(event->params, "name", ""), injection_id(watch->injection)))
        return;
    const char *report = json_string(event->params, "payload", "");
    if (text_equals(report, "leaving")) {
        cdp_emit(&event->session, WINDOW_CLOSING, "{}");
        return;
    }
    pthread_mutex_lock(&watch->lock);
    take_report(watch, report, clock_now_us());
    pthread_mutex_unlock(&watch->lock);
}

struct page_watch *page_watch_start(struct page *page)
{
    static const struct cdp_handler handlers[] = {{"Runtime.bindingCalled", on_binding}, {0}};
    struct page_watch *watch = xalloc(sizeof *watch);
    *watch = (struct page_watch){
        .page = page,
        .injection = injection_new("tabcap.watch", page_watch_source, "{}"),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    cdp_listen(page_cdp(page), NULL, handlers, watch);
    injection_start(watch->injection, page);
    return watch;
}

struct page_state page_watch_read(struct page_watch *watch)
{
    pthread_mutex_lock(&watch->lock);
    if (clock_now_us() - watch->state.popup_seen_us > REPORT_LASTS_US)
        watch->state.popup_opened_us = watch->state.popup_seen_us = 0;
    struct page_state state = watch->state;
    pthread_mutex_unlock(&watch->lock);
    return state;
}

void page_watch_end(struct page_watch *watch)
{
    injection_stop(watch->injection);
    cdp_unlisten(page_cdp(watch->page), watch);
    injection_free(watch->injection);
    free(watch);
}
