#include "capture/sources/profiled_scripts.h"

#include <string.h>

#include "util/text.h"
#include "util/url.h"

#define URL_MEMBER "\"url\":\""
#define MAP_COMMENT "//# sourceMappingURL="
#define MAX_URLS_BYTES (8 << 20)
#define PATIENCE_US (30 * SECOND_US)

void profiled_scripts_scan(struct profiled_scripts *scripts, const char *json)
{
    while ((json = strstr(json, URL_MEMBER))) {
        json += strlen(URL_MEMBER);
        size_t length = strcspn(json, "\"");
        if (length && scripts->urls.keys.size + length < MAX_URLS_BYTES)
            intern_add(&scripts->urls, json, length);
    }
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

/* The URL in a script's last map comment, or NULL. The caller frees it. */
static char *find_map_url(const char *code)
{
    const char *last = NULL;
    while ((code = strstr(code, MAP_COMMENT)))
        last = code += strlen(MAP_COMMENT);
    return last ? xstrndup(last, strcspn(last, " \t\r\n")) : NULL;
}

static void fetch_map(struct script_maps *maps, const struct target *window, const char *url,
                      struct wait wait)
{
    struct buffer code = {0};
    char *map_url =
        live_maps_download(window, url, wait, &code) ? find_map_url(buffer_text(&code)) : NULL;
    buffer_free(&code);
    if (map_url)
        live_maps_add(maps, window, &(struct script){.url = url, .source_map_url = map_url}, wait);
    free(map_url);
}

struct script_maps *profiled_scripts_maps(struct profiled_scripts *scripts, const struct page *page)
{
    struct target window = targets_window(page_targets(page));
    if (!cdp_check(&window.session, NULL))
        return script_maps_new();
    struct wait wait = wait_for(PATIENCE_US);
    struct script_maps *maps = live_maps_collect(page, &window, live_maps_among, &scripts->urls,
                                                 wait_within(wait, PAGE_PATIENCE_US));
    /* The window knows nothing of a document that has gone, of workers or of other sites' frames.
     */
    for (uint32_t i = 0; i < intern_count(&scripts->urls); i++) {
        const char *url = intern_key(&scripts->urls, i, NULL);
        if (!script_maps_has(maps, url, NULL) && is_script_file(url))
            fetch_map(maps, &window, url, wait);
    }
    return maps;
}

void profiled_scripts_free(struct profiled_scripts *scripts)
{
    intern_free(&scripts->urls);
}
