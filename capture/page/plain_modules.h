/* Serves plain JavaScript scripts, and the files that they import, on the page's own origin, by
 * answering its requests under APP_RESERVED_PATH. This is how a script runs where we have no Vite.
 * Any thread. */
#pragma once

#include "capture/app/app.h"
#include "capture/page/interceptor.h"

/* Followed by the absolute path of a file that a script imports. */
#define PLAIN_FILES_PATH APP_RESERVED_PATH "files"

struct plain_modules;

struct plain_modules *plain_modules_new(struct cdp *cdp, struct interceptor *interceptor,
                                        const struct app *app);

struct plain_script {
    char *url;
    char *as_function; /* the same script, for a page that cannot load it: see module_text.h */
};

/* `origin` is the page's, or "" if it has none. Lasts until plain_modules_withdraw. */
bool plain_modules_publish(struct plain_modules *modules, const char *origin, const char *run_id,
                           const struct user_script *script, struct wait wait,
                           struct plain_script *published, struct error *err);

/* Whether the page has asked for this run's script. If not, its policy or a service worker stood in
 * the way. */
bool plain_modules_was_served(struct plain_modules *modules, const char *run_id);

void plain_modules_withdraw(struct plain_modules *modules, const char *run_id);

/* After the interceptor. Accepts NULL. */
void plain_modules_free(struct plain_modules *modules);
