/* A DevTools protocol connection. Its I/O thread reads and routes messages; commands are blocking
 * calls on any other thread. Parameters are written as json_write() templates. */
#pragma once

#include "capture/cdp/transport.h"
#include "util/json.h"
#include "util/wait.h"

#define CDP_ID_SIZE 64

struct cdp;

/* A handle, copied freely. Using one whose target is gone is an error, not a fault. */
struct cdp_session {
    struct cdp *cdp;
    char id[CDP_ID_SIZE]; /* "" for the browser itself */
};

/* `peer` names the other side in errors: "the browser". */
struct cdp *cdp_new_take(struct transport *transport, const char *peer);

/* No call may be in progress. Accepts NULL. */
void cdp_free(struct cdp *cdp);

struct cdp_session cdp_session(struct cdp *cdp, const char *id);

/* Fails, with the cause, once the connection has ended or the session's renderer has crashed. */
bool cdp_check(const struct cdp_session *session, struct error *err);

/* Commands */

/* Sends a command and waits for its reply. `result` may be NULL; otherwise the caller deletes
 * `*result`. The end of the connection or of the target fails the call with ERROR_BROWSER. */
bool cdp_call(const struct cdp_session *session, struct wait wait, cJSON **result,
              struct error *err, const char *method, const char *params, ...) PRINTF_LIKE(6, 7);

/* Waits until the target's JavaScript thread answers: it is then not stuck, has taken in all
 * earlier commands, and has sent the events that they caused. */
bool cdp_ping(const struct cdp_session *session, struct wait wait, struct error *err);

/* Sends a command whose reply nobody needs. Never blocks, so listeners may use it. */
void cdp_send(const struct cdp_session *session, const char *method, const char *params, ...)
    PRINTF_LIKE(3, 4);

/* The two halves of cdp_call. Beginning never blocks, so listeners may do it. Every request goes to
 * exactly one of the three functions after it, which frees it. `method` is a string literal. */
struct cdp_request *cdp_begin(const struct cdp_session *session, const char *method,
                              const char *params, ...) PRINTF_LIKE(3, 4);
bool cdp_await(struct cdp_request *request, struct wait wait, cJSON **result, struct error *err);
/* Gives the whole reply as text, for results too big for cJSON. */
bool cdp_await_text(struct cdp_request *request, struct wait wait, struct buffer *reply,
                    struct error *err);
void cdp_abandon(struct cdp_request *request);

/* Waits like cdp_await, but keeps the request. Returns whether its answer or failure has come. */
bool cdp_answered(struct cdp_request *request, struct wait wait, struct error *err);

const struct cdp_session *cdp_request_session(const struct cdp_request *request);

/* Opens another session of a target, whose domains and state are its own. */
bool cdp_attach(struct cdp *cdp, const char *target_id, struct wait wait,
                struct cdp_session *session, struct error *err);

/* Emitted by cdp_detach. When any session of a target ends, Chromium stops the copies of bodies
 * that another had asked for with Network.configureDurableMessages. */
#define SESSION_DETACHED "tabcap.sessionDetached"

void cdp_detach(const struct cdp_session *session);

/* Events */

struct cdp_event {
    struct cdp_session session;
    const char *method;
    const cJSON *params; /* lasts until the handler returns */
};

/* Handlers run one at a time, on the I/O thread or that of cdp_emit. They update small state,
 * enqueue or send; they never block, write files or run a user's callback. */
struct cdp_handler {
    const char *method; /* NULL ends a table */
    void (*handle)(void *context, const struct cdp_event *event);
};

/* Listens to one session, or to all if `session_id` is NULL. Listen before sending the command that
 * causes the event. */
void cdp_listen(struct cdp *cdp, const char *session_id, const struct cdp_handler *handlers,
                void *context);

/* Like cdp_listen, but no other listener gets the events that the table names. Here a name such as
 * "Network." stands for a whole domain. */
void cdp_claim(struct cdp *cdp, const char *session_id, const struct cdp_handler *handlers,
               void *context);

/* A handler for events that are claimed so that nobody gets them. */
void cdp_ignore(void *context, const struct cdp_event *event);

/* Once this returns, no handler with that context is running or will run. Accepts a NULL `cdp`. */
void cdp_unlisten(struct cdp *cdp, const void *context);

/* Hands an event of our own, named "tabcap.something", to the listeners at once. Call it with no
 * lock held that a handler takes. */
void cdp_emit(const struct cdp_session *session, const char *method, const char *params, ...)
    PRINTF_LIKE(3, 4);
void cdp_emit_tree(const struct cdp_session *session, const char *method, const cJSON *params);
