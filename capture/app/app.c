#include "capture/app/app.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "capture/app/servers.h"
#include "util/files.h"
#include "util/text.h"
#include "util/url.h"

#define MANIFEST_LIMIT_BYTES (4 << 20)

static bool has_entry(const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static bool depends_on_vite(const char *root)
{
    char *path = xasprintf("%s/package.json", root);
    struct buffer text = {0};
    bool readable = files_read(path, MANIFEST_LIMIT_BYTES, &text, NULL) && text.size;
    cJSON *manifest = readable ? json_parse(text.data, text.size) : NULL;
    bool depends =
        json_get(manifest, "dependencies.vite") || json_get(manifest, "devDependencies.vite");
    cJSON_Delete(manifest);
    buffer_free(&text);
    free(path);
    return depends;
}

static bool is_vite_project(const char *root)
{
    static const char *const signs[] = {
        "vite.config.js",  "vite.config.mjs", "vite.config.ts",    "vite.config.cjs",
        "vite.config.mts", "vite.config.cts", "node_modules/vite",
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (has_entry(root, signs[i]))
            return true;
    }
    return depends_on_vite(root);
}

static void free_site(struct app *app)
{
    free(app);
}

static struct app *open_site(const char *address, struct error *err)
{
    static const struct app_ops ops = {.free = free_site};
    bool complete = strstr(address, "://") || text_starts_with(address, "about:") ||
                    text_starts_with(address, "data:");
    char *text = xasprintf("%s%s", complete ? "" : "http://", address);
    struct url url = url_split(text);
    bool web = text_equals(url.scheme, "http") || text_equals(url.scheme, "https");
    bool valid = web ? url.host && *url.host && !strchr(url.host, ' ') : url.scheme != NULL;
    url_free(&url);
    if (!valid) {
        free(text);
        error_set(err, ERROR_USAGE,
                  "--url must be an address such as http://localhost:5173, not \"%s\"", address);
        return NULL;
    }
    struct app *app = xalloc(sizeof *app);
    *app = (struct app){&ops, text};
    return app;
}

/* With --config alone, the app is here if it has a page here, and otherwise beside the config. */
static char *find_root(const struct page_options *options, const char *config, struct error *err)
{
    if (config && !options->root && !has_entry(".", "index.html"))
        return xstrndup(config, strrchr(config, '/') - config + 1);
    const char *wanted = options->root ? options->root : ".";
    char *root = realpath(wanted, NULL);
    if (root && files_is_folder(root))
        return root;
    error_errno(err, ERROR_USAGE, root ? ENOTDIR : errno, "--root %s", wanted);
    free(root);
    return NULL;
}

struct app *app_start(const struct page_options *options, const char *folder,
                      struct app_listener listener, struct error *err)
{
    if (options->url && options->external_tab)
        return vite_borrow(options->external_tab->owner, options->url);
    if (options->url)
        return open_site(options->url, err);
    char *config = options->config ? realpath(options->config, NULL) : NULL;
    if (options->config && !config) {
        error_errno(err, ERROR_USAGE, errno, "--config %s", options->config);
        return NULL;
    }
    char *root = find_root(options, config, err);
    struct app *app = NULL;
    if (root && (config || is_vite_project(root)))
        app = vite_start(root, config, folder, listener, err);
    else if (root)
        app = static_server_start(root, err);
    free(root);
    free(config);
    return app;
}

char *app_route_url(const struct app *app, const char *route)
{
    if (!route || !*route)
        return xstrdup(app->url);
    if (app->ops->free == free_site)
        return url_resolve(app->url, route);
    /* The route may or may not name the base. */
    const char *base = strchr(app->url + strlen("http://"), '/');
    route += text_starts_with(route, base) ? strlen(base) : *route == '/';
    return xasprintf("%s%s", app->url, route);
}

bool app_await(struct app *app, struct wait wait, struct error *err)
{
    return !app->ops->await || app->ops->await(app, wait, err);
}

bool app_compiles(const struct app *app)
{
    return app->ops->publish;
}

bool app_publish(struct app *app, const char *run_id, const struct user_script *script,
                 struct wait wait, char **path, struct error *err)
{
    return !app->ops->publish || app->ops->publish(app, run_id, script, wait, path, err);
}

void app_withdraw(struct app *app, const char *run_id)
{
    if (app->ops->withdraw)
        app->ops->withdraw(app, run_id);
}

bool app_version(struct app *app, struct wait wait, char **version, struct error *err)
{
    return !app->ops->version || app->ops->version(app, wait, version, err);
}

bool app_check(struct app *app, struct error *err)
{
    return !app->ops->check || app->ops->check(app, err);
}

bool app_url_is_ours(const char *url)
{
    return strstr(url, APP_RESERVED_PATH) || strstr(url, SCRIPT_URL_MARK);
}

void app_free(struct app *app)
{
    if (!app)
        return;
    char *url = app->url;
    char *static_root = app->static_root;
    app->ops->free(app);
    free(static_root);
    free(url);
}
