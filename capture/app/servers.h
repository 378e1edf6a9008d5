/* The kinds of server behind app.h. Private to this folder. */
#pragma once

#include "capture/app/app.h"

/* What the app_ functions of the same names do. All but `free` may be NULL. */
struct app_ops {
    bool (*await)(struct app *app, struct wait wait, struct error *err);
    bool (*publish)(struct app *app, const char *run_id, const struct user_script *script,
                    struct wait wait, char **path, struct error *err);
    void (*withdraw)(struct app *app, const char *run_id);
    bool (*version)(struct app *app, struct wait wait, char **version, struct error *err);
    bool (*check)(struct app *app, struct error *err);
    void (*free)(struct app *app);
};

struct app *static_server_start(const char *root, struct error *err);
struct app *vite_start(const char *root, const char *config, const char *folder,
                       struct app_listener listener, struct error *err);
/* One that runs already, for which `host` answers. Where it is no Vite, scripts get no path. */
struct app *vite_borrow(struct cdp *host, const char *url);
