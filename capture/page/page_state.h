/* What page.c, page_open.c and page_load.c share. */
#pragma once

#include "capture/net/host_rules.h"
#include "capture/page/page.h"
#include "util/tempdir.h"

struct page {
    const struct page_options *options; /* points to `in_effect` */
    struct log_queue *log_queue;        /* the owner's */
    struct tempdir folder;
    struct app *app;
    struct browser *browser;
    struct cdp *cdp;
    struct targets *targets;
    struct logs *logs;
    struct requests *requests;
    struct dialogs *dialogs;
    struct downloads *downloads;
    struct interceptor *interceptor;
    struct routes *routes;
    struct har_replay *replay; /* may be NULL */
    struct extra_headers *headers;
    struct conditions *conditions;
    struct init_scripts *init_scripts;
    struct http_auth *auth;
    struct certificates *certificates;
    struct endless_loops *loops;
    struct plain_modules *modules;
    struct input *input;
    struct inspector *inspector;
    struct secret_memory *secrets;
    struct leases leases;
    struct page_clock *clock;
    struct browser_clock browser_clock;
    struct page_options in_effect; /* the caller's, with an attached tab's size as it was found */
    struct target_scope scope;
    struct host_rules exposed;
    struct tunnel *tunnel;
    struct storage_state *storage;
};

static inline bool page_is_remote(const struct page_options *options)
{
    return options->browser_ws_endpoint || options->external_tab;
}

/* An attached tab is a site that is running already, unless its owner hands it over blank. */
static inline bool page_is_loaded(const struct page_options *options)
{
    return options->attach && !(options->external_tab && options->external_tab->blank);
}
