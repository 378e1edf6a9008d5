/* The project's own Vite, in a Node process that runs vite_host.mjs. It speaks to us in the shape
 * of the DevTools protocol, on a pipe, and exits when that closes. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include "capture/app/servers.h"
#include "capture/cdp/cdp.h"
#include "util/embed.h"
#include "util/files.h"
#include "util/outfile.h"
#include "util/process.h"

EMBED(vite_host_source, "capture/app/vite_host.mjs");
EMBED(vite_scripts_source, "capture/npm/vite_scripts.mjs");
EMBED(late_packages_source, "capture/app/vite_late_packages.mjs");

#define CACHE_SLOTS 16

struct vite {
    struct app app;
    struct app_listener listener;
    struct process process;
    struct cdp_session host;
    struct cdp_request *starting;
    char *log_path;
    int cache_lock_fd;
};

/* Bundled dependencies are kept between runs, but apart from the project, where they would disturb
 * its own dev server, and apart from runs at the same time: each locks a slot. */
static char *claim_cache(struct vite *vite, const char *project, const char *folder)
{
    unsigned long key = crc32(0, (const Bytef *)project, strlen(project));
    for (int slot = 0; slot < CACHE_SLOTS; slot++) {
        char name[32];
        snprintf(name, sizeof name, "vite/%08lx-%d/", key, slot);
        char *path = files_cache_path(name);
        int fd = path && files_make_parents(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        if (fd >= 0 && access(path, W_OK) == 0 && flock(fd, LOCK_EX | LOCK_NB) == 0) {
            vite->cache_lock_fd = fd;
            return path;
        }
        if (fd >= 0)
            close(fd);
        free(path);
    }
    return xstrdup(folder);
}

/* The host answers a failure that it understands with a `problem`, in words for the user. */
static bool await_answer(struct vite *vite, struct cdp_request *request, enum error_code code,
                         struct wait wait, char **value, struct error *err)
{
    cJSON *result;
    struct error failure = {0};
    if (!cdp_await(request, wait, &result, &failure)) {
        struct buffer last_words = {0};
        if (failure.code == ERROR_BROWSER && vite->log_path)
            process_append_log(&last_words, vite->log_path);
        error_set(err, failure.code, "%s%s%s",
                  failure.code == ERROR_TIMEOUT ? "waiting for Vite: " : "", failure.message,
                  buffer_text(&last_words));
        buffer_free(&last_words);
        return false;
    }
    const char *problem = json_string(result, "problem", NULL);
    bool ok = !problem || error_set(err, code, "%s", problem);
    if (ok)
        xstrset(value, json_string(result, "value", NULL));
    cJSON_Delete(result);
    return ok;
}

static bool vite_await(struct app *app, struct wait wait, struct error *err)
{
    struct vite *vite = (struct vite *)app;
    struct cdp_request *starting = vite->starting;
    vite->starting = NULL;
    return !starting || await_answer(vite, starting, ERROR_BROWSER, wait, &app->url, err);
}

static bool vite_publish(struct app *app, const char *run_id, const struct user_script *script,
                         struct wait wait, char **path, struct error *err)
{
    struct vite *vite = (struct vite *)app;
    char *id = xasprintf(SCRIPT_URL_MARK "%s", run_id);
    struct cdp_request *request =
        cdp_begin(&vite->host, "publish", "{id:%s,code:%s,name:%s,file:%s,folder:%s}", id,
                  script->code, script->name, script->path, script->folder);
    free(id);
    return await_answer(vite, request, ERROR_SCRIPT, wait, path, err);
}

static void vite_withdraw(struct app *app, const char *run_id)
{
    cdp_send(&((struct vite *)app)->host, "withdraw", "{runId:%s}", run_id);
}

static bool vite_version(struct app *app, struct wait wait, char **version, struct error *err)
{
    struct vite *vite = (struct vite *)app;
    return await_answer(vite, cdp_begin(&vite->host, "version", "{}"), ERROR_BROWSER, wait, version,
                        err);
}

static bool vite_check(struct app *app, struct error *err)
{
    return cdp_check(&((struct vite *)app)->host, err);
}

static void vite_free(struct app *app)
{
    struct vite *vite = (struct vite *)app;
    if (vite->starting)
        cdp_abandon(vite->starting);
    cdp_free(vite->host.cdp);
    /* The project's plugins may have things to shut down. */
    process_end(&vite->process, wait_for(2 * SECOND_US));
    if (vite->cache_lock_fd >= 0)
        close(vite->cache_lock_fd);
    free(vite->log_path);
    free(vite);
}

static void on_complaint(void *context, const struct cdp_event *event)
{
    const struct vite *vite = context;
    vite->listener.complain(vite->listener.context, json_string(event->params, "text", ""));
}

static bool save_module(const char *folder, const char *name, const char *source, struct error *err)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool ok = outfile_save(path, source, strlen(source), err);
    free(path);
    return ok;
}

static bool start_host(struct vite *vite, const char *root, const char *folder, struct error *err)
{
    static const struct cdp_handler handlers[] = {{"complaint", on_complaint}, {0}};
    char *node = files_find_program("node");
    if (!node)
        return error_set(err, ERROR_BROWSER,
                         "%s is a Vite project, which needs Node.js, and node is not on PATH",
                         root);
    char *program = xasprintf("%s/app/vite_host.mjs", folder);
    struct process_config config = {
        .argv = (const char *[]){node, program, NULL},
        .environment = (const char *[]){"NO_COLOR=1", "BROWSER=none", NULL},
        .folder = root,
        .log_path = vite->log_path,
    };
    bool saved = save_module(folder, "app/vite_host.mjs", vite_host_source, err) &&
                 save_module(folder, "npm/vite_scripts.mjs", vite_scripts_source, err) &&
                 save_module(folder, "app/vite_late_packages.mjs", late_packages_source, err);
    struct transport *pipe = saved ? pipe_transport_new(&config.channel_fd, err) : NULL;
    bool ok = pipe && process_start(&vite->process, &config, err);
    if (pipe) {
        close(config.channel_fd);
        vite->host.cdp = cdp_new_take(pipe, "Vite");
        cdp_listen(vite->host.cdp, NULL, handlers, vite);
    }
    free(program);
    free(node);
    return ok;
}

struct app *vite_start(const char *root, const char *config, const char *folder,
                       struct app_listener listener, struct error *err)
{
    static const struct app_ops ops = {vite_await,   vite_publish, vite_withdraw,
                                       vite_version, vite_check,   vite_free};
    struct vite *vite = xalloc(sizeof *vite);
    *vite = (struct vite){{&ops}, listener, .log_path = xasprintf("%s/vite.log", folder), -1};
    if (!start_host(vite, root, folder, err)) {
        vite_free(&vite->app);
        return NULL;
    }
    char *cache = claim_cache(vite, config ? config : root, folder);
    vite->starting = cdp_begin(&vite->host, "start", "{configFile:%s,cache:%s}", config, cache);
    free(cache);
    return &vite->app;
}

static void free_borrowed(struct app *app)
{
    free(app);
}

struct app *vite_borrow(struct cdp *host, const char *url)
{
    static const struct app_ops ops = {
        .publish = vite_publish, .withdraw = vite_withdraw, .free = free_borrowed};
    struct vite *vite = xalloc(sizeof *vite);
    *vite = (struct vite){{&ops, xstrdup(url)}, .host = cdp_session(host, "")};
    return &vite->app;
}
