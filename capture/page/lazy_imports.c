#include "capture/page/lazy_imports.h"

#include <sys/param.h>

#include "util/embed.h"
#include "util/mem.h"
#include "util/string_list.h"
#include "util/text.h"

#define PATIENCE_US (10 * SECOND_US)

EMBED(queued_tasks_source, "capture/page/lazy_imports.js");

struct lazy_imports {
    struct cdp_session window;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    char *loader_id; /* the document's; frames and workers have others */
    char *origin;    /* with a slash */
    struct string_list pending_ids;
};

static void on_navigated(void *context, const struct cdp_event *event)
{
    struct lazy_imports *imports = context;
    const cJSON *frame = json_get(event->params, "frame");
    if (json_get(frame, "parentId"))
        return;
    pthread_mutex_lock(&imports->lock);
    xstrset(&imports->loader_id, json_string(frame, "loaderId", ""));
    free(imports->origin);
    imports->origin = xasprintf("%s/", json_string(frame, "securityOrigin", ""));
    string_list_free(&imports->pending_ids);
    imports->pending_ids = (struct string_list){0};
    pthread_cond_signal(&imports->changed);
    pthread_mutex_unlock(&imports->lock);
}

static void on_ended(void *context, const struct cdp_event *event)
{
    struct lazy_imports *imports = context;
    struct string_list *ids = &imports->pending_ids;
    pthread_mutex_lock(&imports->lock);
    for (size_t i = ids->count; i-- > 0;) {
        if (text_equals(ids->items[i], json_string(event->params, "requestId", ""))) {
            free(ids->items[i]);
            ids->items[i] = ids->items[--ids->count];
        }
    }
    if (!ids->count)
        pthread_cond_signal(&imports->changed);
    pthread_mutex_unlock(&imports->lock);
}

static void on_request(void *context, const struct cdp_event *event)
{
    struct lazy_imports *imports = context;
    const char *type = json_string(event->params, "type", "");
    pthread_mutex_lock(&imports->lock);
    if ((text_equals(type, "Script") || text_equals(type, "Stylesheet")) &&
        text_equals(json_string(event->params, "loaderId", ""), imports->loader_id) &&
        text_starts_with(json_string(event->params, "request.url", ""), imports->origin))
        VECTOR_PUSH(&imports->pending_ids, xstrdup(json_string(event->params, "requestId", "")));
    pthread_mutex_unlock(&imports->lock);
}

struct lazy_imports *lazy_imports_new(const struct cdp_session *window)
{
    static const struct cdp_handler handlers[] = {
        {"Page.frameNavigated", on_navigated},
        {"Network.requestWillBeSent", on_request},
        {"Network.loadingFinished", on_ended},
        {"Network.loadingFailed", on_ended},
        {0},
    };
    struct lazy_imports *imports = xalloc(sizeof *imports);
    *imports = (struct lazy_imports){*window, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    cdp_listen(window->cdp, window->id, handlers, imports);
    return imports;
}

/* Returns whether there were any. */
static bool await_pending(struct lazy_imports *imports, struct wait wait)
{
    pthread_mutex_lock(&imports->lock);
    bool any = imports->pending_ids.count > 0;
    while (imports->pending_ids.count && cdp_check(&imports->window, NULL) &&
           wait_on(wait, &imports->changed, &imports->lock, NULL))
        continue;
    pthread_mutex_unlock(&imports->lock);
    return any;
}

bool lazy_imports_await(struct lazy_imports *imports, struct wait wait)
{
    wait = wait_within(wait, MIN(PATIENCE_US, (wait.deadline_us - clock_now_us()) / 2));
    /* What has arrived may import more, once it runs. */
    do
        cdp_call(&imports->window, wait, NULL, NULL, "Runtime.evaluate",
                 "{expression:%s,awaitPromise:true,silent:true}", queued_tasks_source);
    while (await_pending(imports, wait) && wait_check(wait, NULL) &&
           cdp_check(&imports->window, NULL));
    return wait_check(wait, NULL);
}

void lazy_imports_free(struct lazy_imports *imports)
{
    cdp_unlisten(imports->window.cdp, imports);
    string_list_free(&imports->pending_ids);
    free(imports->loader_id);
    free(imports->origin);
    free(imports);
}
