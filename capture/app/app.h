/* Where the page comes from: a Vite of our own, the built-in static server, or a running site. */
#pragma once

#include "capture/app/script.h"
#include "capture/options.h"
#include "util/wait.h"

/* Under this path on the page's origin, the engine answers requests itself. */
#define APP_RESERVED_PATH "/.tabcap/"
#define APP_API_PATH APP_RESERVED_PATH "api.js"

/* The binding through which that module calls the engine. */
#define CALLS_BINDING "__tabcapCall"

struct app {
    const struct app_ops *ops;
    char *url;         /* of the app's root, known once app_await has succeeded */
    char *static_root; /* the folder whose files are served as they are, or NULL */
};

/* Takes a server's complaints, on any thread. It must not block. */
struct app_listener {
    void (*complain)(void *context, const char *text);
    void *context;
};

/* Starts the server and returns at once. Its log goes into `folder`. */
struct app *app_start(const struct page_options *options, const char *folder,
                      struct app_listener listener, struct error *err);

/* Waits until the server listens. From then on, any thread may use the app. */
bool app_await(struct app *app, struct wait wait, struct error *err);

/* Whether the server compiles modules, as Vite does. */
bool app_compiles(const struct app *app);

/* Compiles a script and gives its URL's path, which the caller frees. A mistake in the script is an
 * ERROR_SCRIPT. If `*path` is left alone, the script is plain JavaScript for the engine to serve.
 */
bool app_publish(struct app *app, const char *run_id, const struct user_script *script,
                 struct wait wait, char **path, struct error *err);
void app_withdraw(struct app *app, const char *run_id);

/* Waits until the server is at rest. One that compiles gives a version, which changes whenever the
 * modules that it has served stop fitting those that it will serve. The caller frees it. */
bool app_version(struct app *app, struct wait wait, char **version, struct error *err);

/* Fails if the server has died. */
bool app_check(struct app *app, struct error *err);

/* The URL of a route such as "/scene?level=2", below Vite's `base`. The caller frees it. */
char *app_route_url(const struct app *app, const char *route);

/* Whether a request is for a run's script or another module of ours, and so not the app's. */
bool app_url_is_ours(const char *url);

/* Accepts NULL. */
void app_free(struct app *app);
