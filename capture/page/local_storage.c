#include "capture/page/local_storage.h"

#include <stdio.h>
#include <string.h>

#include "capture/page/interceptor.h"
#include "util/embed.h"
#include "util/mem.h"

EMBED(local_storage_source, "capture/page/local_storage.js");

#define CLOSE_US (3 * SECOND_US)

bool local_storage_update(const struct cdp_session *window, const char *origin, const char *items,
                          struct wait wait, char **all, struct error *err)
{
    cJSON *function;
    cJSON *result = NULL;
    bool ok =
        cdp_call(window, wait, &function, err, "Runtime.evaluate", "{expression:%s}",
                 local_storage_source) &&
        cdp_call(
            window, wait, &result, err, "Runtime.callFunctionOn",
            "{objectId:%s,functionDeclaration:%s,silent:true,arguments:[{value:%s},{value:%s}]}",
            json_string(function, "result.objectId", ""),
            "function (origin, items) { return this(origin, items); }", origin, items);
    if (json_get(result, "exceptionDetails")) {
        const char *thrown = json_string(result, "result.description", "failed");
        ok = error_set(err, ERROR_BROWSER, "%.*s", (int)strcspn(thrown, "\n"), thrown);
    }
    if (ok && all)
        *all = xstrdup(json_string(result, "result.value", "[]"));
    cJSON_Delete(result);
    cJSON_Delete(function);
    return ok;
}

static void on_request(void *context, const struct cdp_event *event)
{
    (void)context;
    /* Without an icon of its own, the browser would ask the server for one. */
    static const char blank[] = "<link rel=icon href=data:,>";
    struct request_handle request = request_handle_of(event);
    request_fulfil(&request, (struct request_answer){
                                 .status = 200,
                                 .headers = "{\"name\":\"Content-Type\",\"value\":\"text/html\"}",
                                 .body = blank,
                                 .body_size = strlen(blank)});
}

static bool open_tab(struct storage_tab *tab, struct wait wait, struct error *err)
{
    static const struct cdp_handler handlers[] = {
        {"Fetch.requestPaused", on_request},
        {"Network.", cdp_ignore},
        {0},
    };
    struct target target;
    if (!targets_open_unlisted(tab->targets, wait, &target, err))
        return false;
    tab->session = target.session;
    memcpy(tab->id, target.id, CDP_ID_SIZE);
    cdp_claim(tab->session.cdp, tab->session.id, handlers, tab);
    /* Otherwise a service worker would answer with the app. */
    cdp_send(&tab->session, "Network.enable", "{}");
    cdp_send(&tab->session, "Network.setBypassServiceWorker", "{bypass:true}");
    return interceptor_pause_all(&tab->session, wait, err);
}

bool storage_tab_visit(struct storage_tab *tab, const char *origin, struct wait wait,
                       struct error *err)
{
    return (tab->session.cdp || open_tab(tab, wait, err)) &&
           cdp_call(&tab->session, wait, NULL, err, "Page.navigate", "{url:%s}", origin);
}

void storage_tab_close(struct storage_tab *tab)
{
    if (!tab->session.cdp)
        return;
    struct cdp_session root = cdp_session(tab->session.cdp, "");
    cdp_send(&tab->session, "Network.disable", "{}");
    cdp_call(&root, wait_for(CLOSE_US), NULL, NULL, "Target.closeTarget", "{targetId:%s}", tab->id);
    cdp_unlisten(root.cdp, tab);
}
