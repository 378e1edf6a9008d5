#include "capture/page/plain_modules.h"

#include <string.h>

#include "capture/app/module_text.h"
#include "capture/page/requests.h"
#include "util/files.h"
#include "util/json_write.h"
#include "util/text.h"

#define API_SOURCE                                                    \
    "export const { gamepad, keyboard, mark, mouse, page, touch } = " \
    "globalThis[Symbol.for('tabcap')].api;"

#define MAX_EDITED_URLS 4096
#define PATTERN "{\"urlPattern\":\"*" APP_RESERVED_PATH "*\",\"resourceType\":\"Script\"}"

struct module {
    char *run_id;
    char *path; /* of its URL */
    char *code;
    bool served;
};

struct plain_modules {
    struct interceptor *interceptor;
    const struct app *app;
    struct cdp *cdp;
    pthread_mutex_t lock;
    VECTOR(struct module) all;
    struct string_list edited_urls; /* of the app's modules that a dev server has given a ?t= */
};

/* The module whose imports are being resolved. */
struct importer {
    struct plain_modules *modules;
    const char *origin;
    const char *run_id;
    const char *folder;
};

static char *resolve(void *context, const char *specifier);

/* Needs the lock. A NULL `run_id` matches any. */
static struct module *find(struct plain_modules *modules, const char *run_id, const char *path)
{
    for (size_t i = 0; i < modules->all.count; i++) {
        struct module *module = &modules->all.items[i];
        if ((!run_id || text_equals(module->run_id, run_id)) && text_equals(module->path, path))
            return module;
    }
    return NULL;
}

/* Needs the lock. The module is listed before its imports are, since they may lead back to it. */
static void add(struct importer *importer, const char *path, const char *code)
{
    struct plain_modules *modules = importer->modules;
    size_t index = modules->all.count;
    VECTOR_PUSH(&modules->all, (struct module){xstrdup(importer->run_id), xstrdup(path)});
    struct buffer rewritten = {0};
    module_rewrite(&rewritten, code, resolve, importer);
    modules->all.items[index].code = buffer_release(&rewritten);
}

static char *url_path_of(const char *prefix, const char *file)
{
    struct buffer path = {0};
    buffer_puts(&path, prefix);
    for (; *file; file++)
        buffer_printf(&path,
                      (signed char)*file <= ' ' || strchr("\"#%<>?\\^`{|}\x7f", *file) ? "%%%02X"
                                                                                       : "%c",
                      *file & 0xFF);
    return buffer_release(&path);
}

/* Lists a file that the app's server does not have, and returns its URL's path. */
static char *add_file(const struct importer *parent, const char *file)
{
    char *path = url_path_of(PLAIN_FILES_PATH, file);
    char *folder = xstrndup(file, strrchr(file, '/') - file);
    struct importer importer = {parent->modules, parent->origin, parent->run_id, folder};
    struct buffer code = {0};
    if (!find(parent->modules, parent->run_id, path) &&
        files_read(file, SCRIPT_LIMIT_BYTES, &code, NULL))
        add(&importer, path, buffer_text(&code));
    buffer_free(&code);
    free(folder);
    return path;
}

/* A relative import is a file. If the app serves that too, the script shares the app's instance. */
static char *resolve_file(const struct importer *importer, const char *specifier)
{
    const char *root = importer->modules->app->static_root;
    char *wanted = xasprintf("%s/%s", importer->folder, specifier);
    char *file = files_is_regular(wanted) ? realpath(wanted, NULL) : NULL;
    const char *inside = root && file && text_starts_with(file, root) ? file + strlen(root) : "";
    char *path = NULL;
    if (*inside == '/' && !strstr(inside, "/."))
        path = url_path_of("", inside);
    else if (file)
        path = add_file(importer, file);
    free(file);
    free(wanted);
    return path;
}

static void forget_edited_urls(struct plain_modules *modules)
{
    while (modules->edited_urls.count)
        free(modules->edited_urls.items[--modules->edited_urls.count]);
}

static void on_request(void *context, const struct cdp_event *event)
{
    struct plain_modules *modules = context;
    const char *url = json_string(event->params, "url", "");
    if (!text_equals(json_string(event->params, "resource", ""), "Script") || !strstr(url, "?t="))
        return;
    pthread_mutex_lock(&modules->lock);
    if (modules->edited_urls.count == MAX_EDITED_URLS)
        forget_edited_urls(modules);
    VECTOR_PUSH(&modules->edited_urls, xstrdup(url));
    pthread_mutex_unlock(&modules->lock);
}

/* Needs the lock. The URL under which the page has a module since an edit, or NULL. */
static char *find_edited_url(const struct plain_modules *modules, const char *url)
{
    char *prefix = xasprintf("%s?t=", url);
    char *found = NULL;
    for (size_t i = modules->edited_urls.count; !found && i-- > 0;) {
        if (text_starts_with(modules->edited_urls.items[i], prefix))
            found = xstrdup(modules->edited_urls.items[i]);
    }
    free(prefix);
    return found;
}

static char *resolve(void *context, const char *specifier)
{
    const struct importer *importer = context;
    char *path = module_is_api(specifier)                     ? xstrdup(APP_API_PATH)
                 : specifier[0] == '.'                        ? resolve_file(importer, specifier)
                 : specifier[0] == '/' && specifier[1] != '/' ? xstrdup(specifier)
                                                              : NULL;
    char *url = path ? xasprintf("%s%s", importer->origin, path) : NULL;
    char *loaded = url ? find_edited_url(importer->modules, url) : NULL;
    free(path);
    if (!loaded)
        return url;
    free(url);
    return loaded;
}

static bool take_request(void *context, struct paused_request *request)
{
    struct plain_modules *modules = context;
    const char *path = strstr(request->url, APP_RESERVED_PATH);
    if (!path || !text_equals(request->type, "Script"))
        return false;
    struct buffer headers = {0};
    json_write(&headers, "{name:'Content-Type',value:%s}",
               text_ends_with(path, ".json") ? "application/json"
                                             : "text/javascript; charset=utf-8");
    pthread_mutex_lock(&modules->lock);
    struct module *module = find(modules, NULL, path);
    const char *code = module ? module->code : text_equals(path, APP_API_PATH) ? API_SOURCE : NULL;
    if (module)
        module->served = true;
    request_fulfil(&request->handle, (struct request_answer){.status = code ? 200 : 404,
                                                             .headers = headers.data,
                                                             .body = code,
                                                             .body_size = code ? strlen(code) : 0});
    pthread_mutex_unlock(&modules->lock);
    buffer_free(&headers);
    return true;
}

struct plain_modules *plain_modules_new(struct cdp *cdp, struct interceptor *interceptor,
                                        const struct app *app)
{
    static const struct cdp_handler handlers[] = {{REQUEST_BEGAN, on_request}, {0}};
    struct plain_modules *modules = xalloc(sizeof *modules);
    *modules = (struct plain_modules){
        .interceptor = interceptor, .app = app, .cdp = cdp, .lock = PTHREAD_MUTEX_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, modules);
    interceptor_add_rule(interceptor, RULE_OWN_MODULES,
                         (struct interception_rule){take_request, modules});
    return modules;
}

bool plain_modules_publish(struct plain_modules *modules, const char *origin, const char *run_id,
                           const struct user_script *script, struct wait wait,
                           struct plain_script *published, struct error *err)
{
    struct importer importer = {modules, origin, run_id, script->folder};
    char *path = xasprintf(APP_RESERVED_PATH "code/" SCRIPT_URL_MARK "%s.js", run_id);
    struct buffer function = {0};
    pthread_mutex_lock(&modules->lock);
    add(&importer, path, script->code);
    module_rewrite_as_function(&function, script->code, resolve, &importer);
    pthread_mutex_unlock(&modules->lock);
    published->url = xasprintf("%s%s", origin, path);
    buffer_printf(&function, "\n//# sourceURL=%s", published->url);
    published->as_function = buffer_release(&function);
    free(path);
    interceptor_set_patterns(modules->interceptor, RULE_OWN_MODULES, PATTERN);
    return interceptor_await(modules->interceptor, wait, err);
}

bool plain_modules_was_served(struct plain_modules *modules, const char *run_id)
{
    bool served = false;
    pthread_mutex_lock(&modules->lock);
    for (size_t i = 0; i < modules->all.count; i++)
        served |= modules->all.items[i].served && text_equals(modules->all.items[i].run_id, run_id);
    pthread_mutex_unlock(&modules->lock);
    return served;
}

void plain_modules_withdraw(struct plain_modules *modules, const char *run_id)
{
    pthread_mutex_lock(&modules->lock);
    for (size_t i = modules->all.count; i-- > 0;) {
        struct module *module = &modules->all.items[i];
        if (!text_equals(module->run_id, run_id))
            continue;
        free(module->run_id);
        free(module->path);
        free(module->code);
        *module = modules->all.items[--modules->all.count];
    }
    pthread_mutex_unlock(&modules->lock);
}

void plain_modules_free(struct plain_modules *modules)
{
    if (!modules)
        return;
    cdp_unlisten(modules->cdp, modules);
    forget_edited_urls(modules);
    free(modules->edited_urls.items);
    free(modules->all.items);
    free(modules);
}
