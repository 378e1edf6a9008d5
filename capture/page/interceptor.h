/* Owns the Fetch domain of a page's sessions, each of which has only one set of patterns. A paused
 * request goes to the rules in the order in which they were added; if none answers, it goes on. */
#pragma once

#include "capture/cdp/cdp.h"

enum interception {
    /* Only our own modules, and only from interceptor_enable on. For someone else's tab. */
    INTERCEPT_OURS,
    /* All but the scripts of a server of ours, which never asks for a password. They are most of a
     * dev server's requests, and each pause costs about a millisecond. */
    INTERCEPT_MOST,
    /* Chromium reports an authentication challenge only for a request that was paused. */
    INTERCEPT_ALL,
};

struct interception_rule {
    /* Gets Fetch.requestPaused, as a handler does, and says whether it has answered the request. */
    bool (*answer)(void *context, const struct cdp_event *event);
    void *context;
};

struct interceptor;

struct interceptor *interceptor_new(struct cdp *cdp, enum interception what);

/* Before targets_start. The rule's context outlives the interceptor. */
void interceptor_add_rule(struct interceptor *interceptor, struct interception_rule rule);

/* Returns once the requests of `window` are intercepted. Any thread. */
bool interceptor_enable(const struct interceptor *interceptor, const struct cdp_session *window,
                        struct wait wait, struct error *err);

/* Accepts NULL. */
void interceptor_free(struct interceptor *interceptor);
