#include "capture/page/app_files.h"

#include <string.h>

#include "capture/app/static_files.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/url.h"

static bool folder_has(const char *root, const char *path)
{
    char *public_path = xasprintf("/public%s", path);
    char *file =
        static_files_find(root, path, false) ?: static_files_find(root, public_path, false);
    bool has = file && !text_ends_with(path, "/");
    free(file);
    free(public_path);
    return has;
}

static bool is_named_as_asset(const char *path)
{
    static const char *const types[] = {"image/",          "audio/",          "video/",
                                        "font/",           "model/",          "text/css",
                                        "text/javascript", "application/wasm"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (text_starts_with(static_files_type(path), types[i]))
            return true;
    }
    return false;
}

bool app_files_include(const char *root, const struct paused_request *request)
{
    struct url url = url_split(request->url);
    struct buffer decoded = {0};
    url_decode(&decoded, url.path, strlen(url.path));
    const char *path = buffer_text(&decoded);
    const char *type = request->type;
    bool is_call = text_equals(type, "Fetch") || text_equals(type, "XHR") ||
                   text_equals(type, "EventSource") || text_equals(type, "Ping");
    bool is_picture = text_equals(type, "Image") || text_equals(type, "Media");
    /* Development servers start an editor at such a request. */
    bool is_command = strcasestr(path, "open-in-editor") || strcasestr(path, "launch-editor");
    bool is_file = root ? folder_has(root, path) : is_named_as_asset(path);
    bool included = text_equals(request->method, "GET") && !is_command &&
                    (is_file || (!is_call && (!is_picture || is_named_as_asset(path))));
    buffer_free(&decoded);
    url_free(&url);
    return included;
}
