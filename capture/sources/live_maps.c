#include "capture/sources/live_maps.h"

#include <string.h>

#include "capture/cdp/stream.h"
#include "util/intern.h"
#include "util/text.h"
#include "util/url.h"

struct collection {
    script_filter *wanted;
    void *context;
    cJSON *scripts; /* the parameters of Debugger.scriptParsed */
};

struct script live_maps_script(const cJSON *params)
{
    return (struct script){
        json_string(params, "url", ""),
        json_string(params, "scriptId", NULL),
        json_string(params, "sourceMapURL", ""),
        (int)json_number(params, "startLine", 0),
        (int)json_number(params, "startColumn", 0),
    };
}

static void on_script(void *context, const struct cdp_event *event)
{
    struct collection *collection = context;
    struct script script = live_maps_script(event->params);
    if (*script.source_map_url && collection->wanted(collection->context, &script))
        cJSON_AddItemToArray(collection->scripts, cJSON_Duplicate(event->params, true));
}

bool live_maps_among(void *urls, const struct script *script)
{
    return intern_find(urls, script->url, strlen(script->url)) != INTERN_NONE;
}

bool live_maps_download(const struct target *target, const char *url, struct wait wait,
                        struct buffer *out)
{
    cJSON *result;
    cdp_call(&target->session, wait, &result, NULL, "Network.loadNetworkResource",
             "{frameId:%s,url:%s,options:{disableCache:false,includeCredentials:true}}", target->id,
             url);
    const char *stream = json_string(result, "resource.stream", NULL);
    bool ok = stream &&
              stream_read_all(&target->session, stream, SOURCE_MAP_LIMIT_BYTES, wait, out, NULL);
    cJSON_Delete(result);
    return ok;
}

void live_maps_add(struct script_maps *maps, const struct target *target,
                   const struct script *script, struct wait wait)
{
    if (text_starts_with(script->source_map_url, "data:")) {
        script_maps_add(maps, script, NULL, 0);
        return;
    }
    char *url = url_resolve(script->url, script->source_map_url);
    struct buffer text = {0};
    if (live_maps_download(target, url, wait, &text))
        script_maps_add(maps, script, buffer_text(&text), text.size);
    buffer_free(&text);
    free(url);
}

char *live_maps_base(const struct page *page)
{
    struct url root = url_split(page_app(page)->url);
    char *base = app_compiles(page_app(page)) ? xstrdup(root.path) : NULL;
    url_free(&root);
    return base;
}

struct script_maps *live_maps_new(const struct page *page)
{
    struct script_maps *maps = script_maps_new();
    char *base = live_maps_base(page);
    script_maps_set_base(maps, base);
    free(base);
    return maps;
}

bool live_maps_start_debugger(const struct cdp_session *session, struct wait wait)
{
    cdp_send(session, "Debugger.enable", "{}");
    return cdp_call(session, wait, NULL, NULL, "Debugger.setSkipAllPauses", "{skip:true}");
}

struct script_maps *live_maps_collect(const struct page *page, const struct target *target,
                                      script_filter *wanted, void *context, struct wait wait)
{
    static const struct cdp_handler handlers[] = {{"Debugger.scriptParsed", on_script}, {0}};
    struct script_maps *maps = live_maps_new(page);

    /* A debugger lists all scripts as it starts, and slows the page down while it stays. */
    struct collection collection = {wanted, context, cJSON_CreateArray()};
    struct cdp_session session;
    if (cdp_attach(page_cdp(page), target->id, wait, &session, NULL)) {
        cdp_listen(page_cdp(page), session.id, handlers, &collection);
        cdp_call(&session, wait, NULL, NULL, "Debugger.enable", "{}");
        cdp_unlisten(page_cdp(page), &collection);
        cdp_detach(&session);
    }
    const cJSON *params;
    cJSON_ArrayForEach (params, collection.scripts) {
        struct script script = live_maps_script(params);
        live_maps_add(maps, target, &script, wait);
    }
    cJSON_Delete(collection.scripts);
    return maps;
}
