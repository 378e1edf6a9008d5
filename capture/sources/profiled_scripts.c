#include "capture/sources/profiled_scripts.h"

#include <string.h>

#include "capture/cdp/stream.h"
#include "util/text.h"
#include "util/url.h"

#define URL_MEMBER "\"url\":\""
#define MAP_COMMENT "//# sourceMappingURL="
#define MAX_URLS_BYTES (8 << 20)
#define PATIENCE_US (30 * SECOND_US)

struct search {
    const struct profiled_scripts *scripts;
    struct target window;
    struct wait wait;
    struct script_maps *maps;
};

void profiled_scripts_scan(struct profiled_scripts *scripts, const char *json)
{
    while ((json = strstr(json, URL_MEMBER))) {
        json += strlen(URL_MEMBER);
        size_t length = strcspn(json, "\"");
        if (length && scripts->urls.keys.size + length < MAX_URLS_BYTES)
            intern_add(&scripts->urls, json, length);
    }
}

static bool is_mentioned(void *context, const struct script *script)
{
    const struct search *search = context;
    return intern_find(&search->scripts->urls, script->url, strlen(script->url)) != INTERN_NONE;
}

/* An inline script bears its document's URL, and asking for that again could have effects. */
static bool is_script_file(const char *url_text)
{
    static const char *const extensions[] = {".js",  ".mjs", ".jsx", ".ts",
                                             ".mts", ".tsx", ".vue", ".svelte"};
    struct url url = url_split(url_text);
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        found = found || text_has_extension(url.path, extensions[i]);
    url_free(&url);
    return found && text_starts_with(url_text, "http");
}

static bool download(const struct search *search, const char *url, struct buffer *out)
{
    const struct cdp_session *session = &search->window.session;
    cJSON *result;
    cdp_call(session, search->wait, &result, NULL, "Network.loadNetworkResource",
             "{frameId:%s,url:%s,options:{disableCache:false,includeCredentials:true}}",
             search->window.id, url);
    const char *stream = json_string(result, "resource.stream", NULL);
    bool ok =
        stream && stream_read_all(session, stream, SOURCE_MAP_LIMIT_BYTES, search->wait, out, NULL);
    cJSON_Delete(result);
    return ok;
}

/* The URL in a script's last map comment, or NULL. The caller frees it. */
static char *find_map_url(const char *code)
{
    const char *last = NULL;
    while ((code = strstr(code, MAP_COMMENT)))
        last = code += strlen(MAP_COMMENT);
    return last ? xstrndup(last, strcspn(last, " \t\r\n")) : NULL;
}

static void fetch_map(const struct search *search, const char *url)
{
    struct buffer text = {0};
    char *reference = download(search, url, &text) ? find_map_url(buffer_text(&text)) : NULL;
    struct script script = {.url = url, .source_map_url = reference};
    buffer_free(&text);
    if (text_starts_with(reference, "data:")) {
        script_maps_add(search->maps, &script, NULL, 0);
    } else if (reference) {
        char *map_url = url_resolve(url, reference);
        if (download(search, map_url, &text))
            script_maps_add(search->maps, &script, buffer_text(&text), text.size);
        free(map_url);
    }
    buffer_free(&text);
    free(reference);
}

struct script_maps *profiled_scripts_maps(const struct profiled_scripts *scripts,
                                          const struct page *page)
{
    struct search search = {scripts, targets_window(page->targets), wait_for(PATIENCE_US)};
    if (!cdp_check(&search.window.session, NULL))
        return script_maps_new();
    search.maps = live_maps_collect(page, &search.window, is_mentioned, &search,
                                    wait_within(search.wait, PAGE_PATIENCE_US));
    /* The window knows nothing of a document that has gone, of workers or of other sites' frames.
     */
    for (uint32_t i = 0; i < intern_count(&scripts->urls); i++) {
        const char *url = intern_key(&scripts->urls, i, NULL);
        if (!script_maps_has(search.maps, url, NULL) && is_script_file(url))
            fetch_map(&search, url);
    }
    return search.maps;
}

void profiled_scripts_free(struct profiled_scripts *scripts)
{
    intern_free(&scripts->urls);
}
