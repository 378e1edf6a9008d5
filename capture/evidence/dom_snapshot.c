#include "capture/evidence/dom_snapshot.h"

#include <string.h>

#include "capture/page/reader_script.h"
#include "util/embed.h"
#include "util/js_module.h"
#include "util/outfile.h"
#include "util/string_list.h"
#include "util/text.h"

EMBED(dom_snapshot_source, "capture/evidence/dom_snapshot.js");

#define ANSWER_US (3 * SECOND_US)
#define SNAPSHOTS_IN_WINDOW 6

/* It comes before all that the page gave, and nothing later can loosen it. */
#define FILE_HEAD                                                                     \
    "<meta charset=\"utf-8\"><meta http-equiv=\"Content-Security-Policy\" content=\"" \
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "  \
    "base-uri 'none'; form-action 'none'\">\n"

struct pending {
    int64_t at_us;
    struct cdp_request *request; /* NULL once it is awaited */
    cJSON *reply;
};

struct dom_watcher {
    struct page *page;
    char *expression;
    int64_t window_us;
    pthread_mutex_t lock;
    VECTOR(struct pending) at_errors; /* oldest first */
};

static struct pending ask(const struct dom_watcher *watcher)
{
    struct cdp_session window = page_session(watcher->page);
    return (struct pending){page_clock_now_us(page_clock(watcher->page)),
                            cdp_begin(&window, "Runtime.evaluate",
                                      "{expression:%s,returnByValue:true,silent:true}",
                                      watcher->expression)};
}

static void settle(struct pending *pending, struct wait wait)
{
    if (pending->request)
        cdp_await(pending->request, wait, &pending->reply, NULL);
    pending->request = NULL;
}

static void drop_oldest(struct dom_watcher *watcher)
{
    struct pending *items = watcher->at_errors.items;
    if (items->request)
        cdp_abandon(items->request);
    cJSON_Delete(items->reply);
    memmove(items, items + 1, --watcher->at_errors.count * sizeof *items);
}

static void on_error(void *context, const struct cdp_event *event)
{
    (void)event;
    struct dom_watcher *watcher = context;
    pthread_mutex_lock(&watcher->lock);
    size_t count = watcher->at_errors.count;
    if (!count || (watcher->window_us && page_clock_now_us(page_clock(watcher->page)) -
                                                 watcher->at_errors.items[count - 1].at_us >
                                             watcher->window_us / SNAPSHOTS_IN_WINDOW))
        VECTOR_PUSH(&watcher->at_errors, ask(watcher));
    if (watcher->at_errors.count > SNAPSHOTS_IN_WINDOW + 1)
        drop_oldest(watcher);
    pthread_mutex_unlock(&watcher->lock);
}

static void on_console(void *context, const struct cdp_event *event)
{
    const char *level = json_string(event->params, "type", "");
    if (text_equals(level, "error") || text_equals(level, "assert"))
        on_error(context, event);
}

static void on_response(void *context, const struct cdp_event *event)
{
    if (json_number(event->params, "response.status", 0) >= 400 &&
        !text_equals(json_string(event->params, "type", ""), "Document") &&
        !text_ends_with(json_string(event->params, "response.url", ""), "/favicon.ico"))
        on_error(context, event);
}

static void on_failure(void *context, const struct cdp_event *event)
{
    if (!json_bool(event->params, "canceled") &&
        !text_equals(json_string(event->params, "type", ""), "Document"))
        on_error(context, event);
}

struct dom_watcher *dom_watcher_start(struct page *page, const struct string_list *masks,
                                      int64_t window_us)
{
    /* A document that fails is not there yet to be saved. */
    static const struct cdp_handler handlers[] = {
        {"Runtime.exceptionThrown", on_error},
        {"Runtime.consoleAPICalled", on_console},
        {"Network.responseReceived", on_response},
        {"Network.loadingFailed", on_failure},
        {0},
    };
    struct buffer script = {0};
    buffer_puts(&script, "(() => {\n");
    reader_script_append_secret_fields(&script);
    js_module_append(&script, dom_snapshot_source);
    buffer_puts(&script, "return snapshotDom(");
    string_list_write(&script, masks);
    buffer_puts(&script, ");\n})()\n//# sourceURL=tabcap://dom.js\n");
    struct dom_watcher *watcher = xalloc(sizeof *watcher);
    *watcher = (struct dom_watcher){.page = page,
                                    .expression = buffer_release(&script),
                                    .window_us = window_us,
                                    .lock = PTHREAD_MUTEX_INITIALIZER};
    cdp_listen(page_cdp(page), NULL, handlers, watcher);
    return watcher;
}

void dom_watcher_take(struct dom_watcher *watcher, int64_t from_us, struct dom_snapshot *at_error,
                      struct dom_snapshot *now)
{
    struct pending last = ask(watcher);
    settle(&last, wait_for(ANSWER_US));
    *now = (struct dom_snapshot){last.at_us, last.reply};
    /* The earlier ones are answered by now, so the listeners do not wait for this lock. */
    pthread_mutex_lock(&watcher->lock);
    for (size_t i = 0; i < watcher->at_errors.count && !at_error->reply; i++) {
        struct pending *pending = &watcher->at_errors.items[i];
        if (pending->at_us < from_us ||
            (pending->request && !cdp_answered(pending->request, wait_for(0), NULL)))
            continue;
        settle(pending, wait_for(0));
        *at_error = (struct dom_snapshot){pending->at_us, cJSON_Duplicate(pending->reply, true)};
    }
    pthread_mutex_unlock(&watcher->lock);
}

void dom_watcher_free(struct dom_watcher *watcher)
{
    if (!watcher)
        return;
    cdp_unlisten(page_cdp(watcher->page), watcher);
    while (watcher->at_errors.count)
        drop_oldest(watcher);
    free(watcher->at_errors.items);
    free(watcher->expression);
    free(watcher);
}

bool dom_snapshot_write(const struct dom_snapshot *snapshot, const char *path,
                        struct timeline *timeline, struct error *err)
{
    const cJSON *dom = json_get(snapshot->reply, "result.value");
    const char *html = json_string(dom, "html", NULL);
    if (!html)
        return true;
    timeline_add(timeline, snapshot->at_us, "dom", "file:%s,width:%f,height:%f,cutShort:%i",
                 basename(path), json_number(dom, "width", 0), json_number(dom, "height", 0),
                 json_bool(dom, "isCut"));
    char *text =
        xasprintf("%s" FILE_HEAD "%s\n", json_bool(dom, "isQuirky") ? "" : "<!doctype html>", html);
    bool ok = outfile_save(path, text, strlen(text), err);
    free(text);
    return ok;
}

void dom_snapshot_free(struct dom_snapshot *snapshot)
{
    cJSON_Delete(snapshot->reply);
    *snapshot = (struct dom_snapshot){0};
}
