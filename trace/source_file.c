#include "trace/source_file.h"

#include <string.h>

#include "util/mem.h"
#include "util/text.h"
#include "util/url.h"

#define RUN_SCRIPT_MARK "/code/tabcap-run-"

const char *code_owner_name(enum code_owner owner)
{
    static const char *const names[] = {"app", "dependency", "tabcap", "browser"};
    return names[owner];
}

enum code_owner source_file_owner(const char *url)
{
    static const char *const foreign[] = {"/node_modules/", "/@vite/", "/@react-refresh", "/@id/",
                                          "chrome-extension://"};
    if (!*url || text_starts_with(url, "native "))
        return OWNER_BROWSER;
    if (text_starts_with(url, "tabcap://"))
        return OWNER_TABCAP;
    if (text_starts_with(url, "node:") || text_starts_with(url, "node_modules/"))
        return OWNER_DEPENDENCY;
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        if (memmem(url, strcspn(url, "?#"), foreign[i], strlen(foreign[i])))
            return OWNER_DEPENDENCY;
    }
    return OWNER_APP;
}

static bool is_this_machine(const char *host)
{
    return text_equals(host, "localhost") || text_ends_with(host, ".localhost") ||
           text_equals(host, "127.0.0.1") || text_equals(host, "[::1]");
}

static const char *path_in_project(const char *path, const char *base)
{
    size_t base_length = base ? strlen(base) - text_ends_with(base, "/") : 0;
    if (base_length && strncmp(path, base, base_length) == 0 && path[base_length] == '/')
        path += base_length;
    if (text_starts_with(path, "/@fs/")) {
        const char *package = strstr(path, "/node_modules/");
        return package ? package + 1 : path + strlen("/@fs");
    }
    return path + (*path == '/');
}

char *source_file_name(const char *url_text, const char *base, bool mapped)
{
    if (text_starts_with(url_text, "data:"))
        return xstrndup(url_text, strcspn(url_text, ","));
    /* The script of a run is served under a random name. */
    if (memmem(url_text, strcspn(url_text, "?#"), RUN_SCRIPT_MARK, strlen(RUN_SCRIPT_MARK)))
        return xstrdup("<script>");
    struct url url = url_split(url_text);
    bool web = text_equals(url.scheme, "http") || text_equals(url.scheme, "https");
    struct buffer name = {0};
    if (text_equals(url.scheme, "file")) {
        url_decode(&name, url.path, strlen(url.path));
    } else if (url.host && !text_equals(url.scheme, "tabcap") &&
               (mapped || (web && is_this_machine(url.host)))) {
        const char *path = path_in_project(url.path, base);
        url_decode(&name, path, strlen(path));
        if (!*path || text_ends_with(path, "/"))
            buffer_puts(&name, "index.html");
    } else {
        char *bare = url_join(&(struct url){
            .scheme = url.scheme, .host = url.host, .port = url.port, .path = url.path});
        buffer_puts(&name, bare);
        free(bare);
    }
    url_free(&url);
    return buffer_release(&name);
}
