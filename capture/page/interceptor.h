/* Owns the Fetch domain of a page's sessions, each of which has only one set of patterns. A request
 * is paused if any rule has a pattern for it, and then goes to all rules in the order below. If
 * none takes it, it goes on. */
#pragma once

#include "capture/cdp/cdp.h"

/* Listeners get this for a request that is answered without a server: the `requestId` of its
 * Network events, its `url`, and `by`, which is "route" or "har". It may come before the first of
 * those. */
#define REQUEST_MOCKED "tabcap.requestMocked"

enum interception_rank {
    RULE_OWN_MODULES,
    RULE_ROUTES,
    RULE_HAR_REPLAY,
    RULE_EXTRA_HEADERS,
    RULE_TUNNEL,
    /* Takes none. While it has patterns, Fetch.authRequired is sent and must be answered. */
    RULE_HTTP_AUTH,
    RULE_COUNT,
};

/* What it takes to answer a paused request. Copied freely. */
struct request_handle {
    struct cdp_session session;
    char id[CDP_ID_SIZE];
};

struct paused_request {
    struct request_handle handle;
    const cJSON *params; /* of Fetch.requestPaused */
    const char *url;
    const char *method;
    const char *type;       /* "Document", "Script", "XHR"... */
    cJSON *changed_headers; /* NULL until request_set_header */
};

struct interception_rule {
    /* Runs as a handler does, and says whether it takes the request, which it then owes an answer.
     * May be NULL. */
    bool (*take)(void *context, struct paused_request *request);
    void *context;
};

struct interceptor;

struct interceptor *interceptor_new(struct cdp *cdp);

/* Before targets_start. The rule's context outlives the interceptor. */
void interceptor_add_rule(struct interceptor *interceptor, enum interception_rank rank,
                          struct interception_rule rule);

/* `patterns` are Fetch.RequestPatterns as JSON, joined by commas; "" for none. Each pause costs
 * about a millisecond. Any thread. */
void interceptor_set_patterns(struct interceptor *interceptor, enum interception_rank rank,
                              const char *patterns);

/* Returns once the patterns are in effect, but for frames that are too busy. Not for handlers. */
bool interceptor_await(struct interceptor *interceptor, struct wait wait, struct error *err);

/* Accepts NULL. */
void interceptor_free(struct interceptor *interceptor);

/* For a tab that is not one of the page's targets: pauses all of its requests. The caller has
 * claimed its Fetch.requestPaused. */
bool interceptor_pause_all(const struct cdp_session *tab, struct wait wait, struct error *err);

/* Paused requests. Any thread, and handlers. */

struct request_handle request_handle_of(const struct cdp_event *paused);

/* An object with a string for each. */
const cJSON *request_headers(const struct paused_request *request);

/* For this hop only: after a redirect the request is paused again. */
void request_set_header(struct paused_request *request, const char *name, const char *value);

/* In any letter case. NULL if the request has none. */
const char *request_header(const struct paused_request *request, const char *name);

/* Appends the body. False if the browser does not give all of it, as for a file or a stream. */
bool request_read_body(const struct paused_request *request, struct buffer *body);

void request_mark_mocked(const struct paused_request *request, const char *by);

struct request_answer {
    int status;
    const char *phrase;  /* may be NULL */
    const char *headers; /* {"name": ..., "value": ...}, joined by commas */
    const char *body;
    size_t body_size;
};

void request_fulfil(const struct request_handle *request, struct request_answer answer);

/* `reason` is a Network.ErrorReason, such as "ConnectionFailed". */
void request_fail(const struct request_handle *request, const char *reason);

/* Hands a request that a rule took to the rules after it. `params` is its own, as JSON. */
void request_pass_on(const struct request_handle *request, const char *params,
                     enum interception_rank from);
