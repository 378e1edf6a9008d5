/* Answers HTTP authentication challenges. Left alone, Chromium shows a prompt that holds up the
 * request and takes all input. The page gets its 401, unless --http-credentials is for that origin.
 */
#pragma once

#include "capture/cdp/cdp.h"
#include "capture/page/log_queue.h"

struct http_auth;

/* Fails unless `credentials` is NULL or USER:PASSWORD. */
bool http_auth_check(const char *credentials, struct error *err);

/* `credentials` may be NULL. The arguments outlive the result. */
struct http_auth *http_auth_new(struct cdp *cdp, const char *credentials,
                                struct log_queue *log_queue);

/* From now on the origin of `url`, and no other, gets the credentials. Call it once. */
void http_auth_trust(struct http_auth *auth, const char *url);

/* Accepts NULL. */
void http_auth_free(struct http_auth *auth);
