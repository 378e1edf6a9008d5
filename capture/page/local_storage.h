/* Reads and writes an origin's local storage, which only a document of that origin can reach. */
#pragma once

#include "capture/cdp/targets.h"

/* Adds `items`, which is JSON text such as [{"name":"a","value":"b"}], through a window that shows
 * `origin`. Gives all the items in `*all`, if that is not NULL, for the caller to free. */
bool local_storage_update(const struct cdp_session *window, const char *origin, const char *items,
                          struct wait wait, char **all, struct error *err);

/* A tab that no listener hears of, and that shows a blank document on any origin without asking its
 * server. Start one as {.targets = ...}. It opens on first use. One thread at a time. */
struct storage_tab {
    struct targets *targets;
    struct cdp_session session;
    char id[CDP_ID_SIZE];
};

bool storage_tab_visit(struct storage_tab *tab, const char *origin, struct wait wait,
                       struct error *err);
void storage_tab_close(struct storage_tab *tab);
