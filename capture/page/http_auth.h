/* Answers HTTP authentication challenges. Left alone, Chromium shows a prompt that holds up the
 * request and takes all input. The page gets its 401, unless --http-credentials is for that origin.
 */
#pragma once

#include "capture/page/interceptor.h"
#include "capture/page/log_queue.h"

struct http_auth;

/* Fails unless `credentials` is NULL or USER:PASSWORD. */
bool http_auth_check(const char *credentials, struct error *err);

/* Chromium reports a challenge only for a request that was paused. */
enum auth_watch {
    AUTH_WATCH_NONE, /* in someone else's tab, a password prompt is its user's */
    /* All but the scripts of a server of ours, which never asks for a password. They are most of a
     * dev server's requests. */
    AUTH_WATCH_MOST,
    AUTH_WATCH_ALL,
};

/* Before targets_start. */
void http_auth_watch(struct interceptor *interceptor, enum auth_watch what);

/* `credentials` may be NULL. The arguments outlive the result. */
struct http_auth *http_auth_new(struct cdp *cdp, const char *credentials,
                                struct log_queue *log_queue);

/* From now on the origin of `url`, and no other, gets the credentials. Call it once. */
void http_auth_trust(struct http_auth *auth, const char *url);

/* Accepts NULL. */
void http_auth_free(struct http_auth *auth);
