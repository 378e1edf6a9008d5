#include "capture/page/http_auth.h"

#include <string.h>

#include "util/intern.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/url.h"

struct http_auth {
    struct cdp *cdp;
    const char *credentials;
    struct log_queue *log_queue;
    _Atomic(char *) trusted_origin;
    /* Only the handler touches these. */
    struct intern answered_requests;
    struct intern noted_origins;
};

bool http_auth_check(const char *credentials, struct error *err)
{
    return !credentials || strchr(credentials, ':') ||
           error_set(err, ERROR_USAGE, "--http-credentials must be USER:PASSWORD, with a colon");
}

static bool add_if_new(struct intern *set, const char *key)
{
    bool is_new = intern_find(set, key, strlen(key)) == INTERN_NONE;
    intern_add(set, key, strlen(key));
    return is_new;
}

static void decline(struct http_auth *auth, const struct cdp_event *event, const char *origin,
                    const char *reason)
{
    if (add_if_new(&auth->noted_origins, origin))
        log_queue_write(auth->log_queue, LINE_NOTE, "%s %s", origin, reason);
    cdp_send(&event->session, "Fetch.continueWithAuth",
             "{requestId:%s,authChallengeResponse:{response:'CancelAuth'}}",
             json_string(event->params, "requestId", ""));
}

static void on_challenge(void *context, const struct cdp_event *event)
{
    struct http_auth *auth = context;
    const char *id = json_string(event->params, "requestId", "");
    const char *origin = json_string(event->params, "authChallenge.origin", "");
    const char *user = auth->credentials;
    if (text_equals(json_string(event->params, "authChallenge.source", ""), "Proxy"))
        decline(auth, event, origin, "is a proxy that asks for a password, and gets none");
    else if (!user)
        decline(auth, event, origin, "asks for a password: see --http-credentials");
    else if (!text_equals(origin, auth->trusted_origin))
        decline(auth, event, origin,
                "asks for a password, but --http-credentials is only for the page's own origin");
    else if (!add_if_new(&auth->answered_requests, id))
        decline(auth, event, origin, "refused --http-credentials");
    else
        cdp_send(&event->session, "Fetch.continueWithAuth",
                 "{requestId:%s,authChallengeResponse:{response:'ProvideCredentials',"
                 "username:%.*s,password:%s}}",
                 id, (int)strcspn(user, ":"), user, strchr(user, ':') + 1);
}

void http_auth_watch(struct interceptor *interceptor, enum auth_watch what)
{
    static const char *const all_but_scripts[] = {"Document", "Stylesheet", "Image", "Media",
                                                  "Font",     "XHR",        "Fetch", "Other"};
    struct buffer patterns = {0};
    if (what == AUTH_WATCH_ALL)
        json_write(&patterns, "{}");
    if (what == AUTH_WATCH_MOST) {
        for (size_t i = 0; i < COUNT_OF(all_but_scripts); i++)
            json_write(&patterns, "{resourceType:%s},", all_but_scripts[i]);
        json_write(&patterns, "{urlPattern:%s},{urlPattern:%s}", "https://*", "http://localhost*");
    }
    interceptor_set_patterns(interceptor, RULE_HTTP_AUTH, buffer_text(&patterns));
    buffer_free(&patterns);
}

struct http_auth *http_auth_new(struct cdp *cdp, const char *credentials,
                                struct log_queue *log_queue)
{
    static const struct cdp_handler handlers[] = {{"Fetch.authRequired", on_challenge}, {0}};
    struct http_auth *auth = xalloc(sizeof *auth);
    *auth = (struct http_auth){.cdp = cdp, .credentials = credentials, .log_queue = log_queue};
    cdp_listen(cdp, NULL, handlers, auth);
    return auth;
}

void http_auth_trust(struct http_auth *auth, const char *url)
{
    auth->trusted_origin = url_origin(url);
}

void http_auth_free(struct http_auth *auth)
{
    if (!auth)
        return;
    cdp_unlisten(auth->cdp, auth);
    intern_free(&auth->answered_requests);
    intern_free(&auth->noted_origins);
    free(auth->trusted_origin);
    free(auth);
}
