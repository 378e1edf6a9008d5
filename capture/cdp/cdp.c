#include "capture/cdp/cdp.h"

#include <stdio.h>
#include <string.h>
#include <sys/queue.h>

#include "capture/cdp/envelope.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/thread.h"

#define CRASHED "the page's renderer crashed"

struct cdp_request {
    TAILQ_ENTRY(cdp_request) link;
    struct cdp_session session;
    int id;
    const char *method;
    pthread_cond_t settled;
    bool answered;
    bool refused;      /* `reply` is a protocol error */
    const char *cause; /* why no reply will come */
    struct buffer reply;
};

struct listener {
    bool any_session;
    bool claims;
    char session_id[CDP_ID_SIZE];
    const struct cdp_handler *handlers;
    void *context; /* NULL once removed */
};

struct cdp {
    struct transport *transport;
    const char *peer;
    struct thread io;

    pthread_mutex_t lock;
    int last_id;
    TAILQ_HEAD(, cdp_request) unanswered;
    VECTOR(struct cdp_session) crashed;
    char *end_cause;

    /* Held while handlers run. Recursive, since they may emit. Taken before `lock`. */
    pthread_mutex_t dispatch_lock;
    VECTOR(struct listener) listeners;
};

struct cdp_session cdp_session(struct cdp *cdp, const char *id)
{
    struct cdp_session session = {.cdp = cdp};
    snprintf(session.id, sizeof session.id, "%s", id);
    return session;
}

/* Events */

/* Hands an event to those that claim it, or to those that only listen. Says whether any took it. */
static bool offer(struct cdp_event *event, bool to_claims, char *text, size_t size, cJSON **message)
{
    const struct cdp *cdp = event->session.cdp;
    bool taken = false;
    for (size_t i = 0; i < cdp->listeners.count; i++) {
        struct listener listener = cdp->listeners.items[i];
        if (!listener.context || listener.claims != to_claims ||
            (!listener.any_session && strcmp(listener.session_id, event->session.id) != 0))
            continue;
        for (const struct cdp_handler *handler = listener.handlers; handler->method; handler++) {
            bool domain = to_claims && text_ends_with(handler->method, ".");
            if (!(domain ? text_starts_with : text_equals)(event->method, handler->method))
                continue;
            /* Most events have no listener, and are never parsed. */
            if (!*message)
                *message = json_parse(text, size);
            event->params = json_get(*message, "params");
            handler->handle(listener.context, event);
            taken = true;
        }
    }
    return taken;
}

/* Takes `message`, which is NULL if it is yet to be parsed from `text`. */
static void dispatch(const struct cdp_session *session, const char *method, cJSON *message,
                     char *text, size_t size)
{
    struct cdp_event event = {.session = *session, .method = method};
    pthread_mutex_lock(&session->cdp->dispatch_lock);
    if (!offer(&event, true, text, size, &message))
        offer(&event, false, text, size, &message);
    pthread_mutex_unlock(&session->cdp->dispatch_lock);
    cJSON_Delete(message);
}

static void add_listener(struct cdp *cdp, const char *session_id, struct listener listener)
{
    listener.any_session = !session_id;
    snprintf(listener.session_id, CDP_ID_SIZE, "%s", session_id ? session_id : "");
    pthread_mutex_lock(&cdp->dispatch_lock);
    while (cdp->listeners.count && !cdp->listeners.items[cdp->listeners.count - 1].context)
        cdp->listeners.count--;
    VECTOR_PUSH(&cdp->listeners, listener);
    pthread_mutex_unlock(&cdp->dispatch_lock);
}

void cdp_listen(struct cdp *cdp, const char *session_id, const struct cdp_handler *handlers,
                void *context)
{
    add_listener(cdp, session_id, (struct listener){.handlers = handlers, .context = context});
}

void cdp_claim(struct cdp *cdp, const char *session_id, const struct cdp_handler *handlers,
               void *context)
{
    add_listener(cdp, session_id,
                 (struct listener){.claims = true, .handlers = handlers, .context = context});
}

void cdp_ignore(void *context, const struct cdp_event *event)
{
    (void)context;
    (void)event;
}

void cdp_unlisten(struct cdp *cdp, const void *context)
{
    if (!cdp)
        return;
    pthread_mutex_lock(&cdp->dispatch_lock);
    for (size_t i = 0; i < cdp->listeners.count; i++) {
        if (cdp->listeners.items[i].context == context)
            cdp->listeners.items[i].context = NULL;
    }
    pthread_mutex_unlock(&cdp->dispatch_lock);
}

void cdp_emit(const struct cdp_session *session, const char *method, const char *params, ...)
{
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, params);
    json_write(&message, "{params:");
    json_write_list(&message, params, arguments);
    json_write(&message, "}");
    va_end(arguments);
    dispatch(session, method, NULL, message.data, message.size);
    buffer_free(&message);
}

void cdp_emit_tree(const struct cdp_session *session, const char *method, const cJSON *params)
{
    cJSON *message = cJSON_CreateObject();
    cJSON_AddItemToObject(message, "params", cJSON_CreateObjectReference(params->child));
    dispatch(session, method, message, NULL, 0);
}

/* Requests */

/* Needs the lock. */
static void settle(struct cdp_request *request)
{
    TAILQ_REMOVE(&request->session.cdp->unanswered, request, link);
    request->answered = true;
    pthread_cond_signal(&request->settled);
}

/* Fails the requests of one session, or of all. Needs the lock. */
static void fail_requests(struct cdp *cdp, const char *session_id, const char *cause)
{
    for (struct cdp_request *request = TAILQ_FIRST(&cdp->unanswered), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, link);
        if (!session_id || text_equals(request->session.id, session_id)) {
            request->cause = cause;
            settle(request);
        }
    }
}

/* Why a session can answer nothing, or NULL. Needs the lock. */
static const char *obstacle(const struct cdp_session *session)
{
    const struct cdp *cdp = session->cdp;
    for (size_t i = 0; i < cdp->crashed.count && !cdp->end_cause; i++) {
        if (text_equals(cdp->crashed.items[i].id, session->id))
            return CRASHED;
    }
    return cdp->end_cause;
}

/* The browser itself serves these, also for a crashed page. */
static bool needs_renderer(const char *method)
{
    return !text_starts_with(method, "IO.") && !text_starts_with(method, "Tracing.") &&
           !text_equals(method, "Page.navigate") &&
           !text_equals(method, "Page.stopScreenRecording");
}

bool cdp_check(const struct cdp_session *session, struct error *err)
{
    pthread_mutex_lock(&session->cdp->lock);
    const char *cause = obstacle(session);
    pthread_mutex_unlock(&session->cdp->lock);
    return !cause || error_set(err, ERROR_BROWSER, "%s", cause);
}

/* `request` is NULL if nobody waits for the reply. */
static void transmit(const struct cdp_session *session, struct cdp_request *request,
                     const char *method, const char *params, va_list arguments)
{
    struct cdp *cdp = session->cdp;
    pthread_mutex_lock(&cdp->lock);
    int id = cdp->last_id = cdp->last_id % INT32_MAX + 1;
    if (request) {
        *request = (struct cdp_request){.session = *session, id, method, PTHREAD_COND_INITIALIZER};
        TAILQ_INSERT_TAIL(&cdp->unanswered, request, link);
        request->cause = needs_renderer(method) ? obstacle(session) : cdp->end_cause;
        if (request->cause)
            settle(request);
    }
    pthread_mutex_unlock(&cdp->lock);

    struct buffer message = {0};
    json_write(&message, "{id:%d,method:%s,params:", id, method);
    json_write_list(&message, params, arguments);
    if (*session->id)
        json_write(&message, ",sessionId:%s", session->id);
    json_write(&message, "}");
    cdp->transport->ops->send(cdp->transport, message.data, message.size);
    buffer_free(&message);
}

void cdp_send(const struct cdp_session *session, const char *method, const char *params, ...)
{
    va_list arguments;
    va_start(arguments, params);
    transmit(session, NULL, method, params, arguments);
    va_end(arguments);
}

struct cdp_request *cdp_begin(const struct cdp_session *session, const char *method,
                              const char *params, ...)
{
    struct cdp_request *request = xalloc(sizeof *request);
    va_list arguments;
    va_start(arguments, params);
    transmit(session, request, method, params, arguments);
    va_end(arguments);
    return request;
}

bool cdp_call(const struct cdp_session *session, struct wait wait, cJSON **result,
              struct error *err, const char *method, const char *params, ...)
{
    struct cdp_request *request = xalloc(sizeof *request);
    va_list arguments;
    va_start(arguments, params);
    transmit(session, request, method, params, arguments);
    va_end(arguments);
    return cdp_await(request, wait, result, err);
}

bool cdp_answered(struct cdp_request *request, struct wait wait, struct error *err)
{
    struct cdp *cdp = request->session.cdp;
    pthread_mutex_lock(&cdp->lock);
    while (!request->answered && wait_on(wait, &request->settled, &cdp->lock, err))
        continue;
    bool answered = request->answered;
    pthread_mutex_unlock(&cdp->lock);
    return answered;
}

const struct cdp_session *cdp_request_session(const struct cdp_request *request)
{
    return &request->session;
}

void cdp_abandon(struct cdp_request *request)
{
    struct cdp *cdp = request->session.cdp;
    pthread_mutex_lock(&cdp->lock);
    if (!request->answered)
        settle(request);
    pthread_mutex_unlock(&cdp->lock);
    buffer_free(&request->reply);
    free(request);
}

static bool report_refusal(struct cdp_request *request, struct error *err)
{
    cJSON *reply = json_parse(request->reply.data, request->reply.size);
    const char *details = json_string(reply, "error.data", "");
    error_set(err, ERROR_BROWSER, "%s: %s%s%s", request->method,
              json_string(reply, "error.message", "failed"), *details ? ": " : "", details);
    cJSON_Delete(reply);
    return false;
}

bool cdp_await_text(struct cdp_request *request, struct wait wait, struct buffer *reply,
                    struct error *err)
{
    bool ok = cdp_answered(request, wait, err);
    if (ok && request->cause)
        ok = error_set(err, ERROR_BROWSER, "%s", request->cause);
    if (ok && request->refused)
        ok = report_refusal(request, err);
    if (ok) {
        *reply = request->reply;
        request->reply = (struct buffer){0};
    }
    cdp_abandon(request);
    return ok;
}

bool cdp_await(struct cdp_request *request, struct wait wait, cJSON **result, struct error *err)
{
    const char *method = request->method;
    struct buffer text = {0};
    bool ok = cdp_await_text(request, wait, &text, err);
    if (result) {
        cJSON *reply = ok ? json_parse(text.data, text.size) : NULL;
        *result = cJSON_DetachItemFromObjectCaseSensitive(reply, "result");
        if (ok && !*result)
            ok = error_set(err, ERROR_BROWSER, "the reply to %s is malformed or nested too deeply",
                           method);
        cJSON_Delete(reply);
    }
    buffer_free(&text);
    return ok;
}

bool cdp_ping(const struct cdp_session *session, struct wait wait, struct error *err)
{
    return cdp_call(session, wait, NULL, err, "Runtime.evaluate", "{expression:'0'}");
}

bool cdp_attach(struct cdp *cdp, const char *target_id, struct wait wait,
                struct cdp_session *session, struct error *err)
{
    struct cdp_session root = cdp_session(cdp, "");
    cJSON *result;
    if (!cdp_call(&root, wait, &result, err, "Target.attachToTarget", "{targetId:%s,flatten:true}",
                  target_id))
        return false;
    *session = cdp_session(cdp, json_string(result, "sessionId", "?"));
    cJSON_Delete(result);
    /* Only then does a newcomer hear of a crash that has happened already. */
    cdp_send(session, "Inspector.enable", "{}");
    return true;
}

void cdp_detach(const struct cdp_session *session)
{
    struct cdp_session root = cdp_session(session->cdp, "");
    cdp_send(&root, "Target.detachFromTarget", "{sessionId:%s}", session->id);
    cdp_emit(&root, SESSION_DETACHED, "{}");
}

/* The I/O thread */

/* Comes after the listeners, so that a caller that this wakes finds the page gone everywhere. */
static void fail_detached(struct cdp *cdp, char *text, size_t size)
{
    cJSON *message = json_parse(text, size);
    const char *id = json_string(message, "params.sessionId", "");
    pthread_mutex_lock(&cdp->lock);
    if (*id)
        fail_requests(cdp, id, "the page was closed");
    pthread_mutex_unlock(&cdp->lock);
    cJSON_Delete(message);
}

static void on_message(void *context, char *message, size_t size)
{
    struct cdp *cdp = context;
    struct envelope envelope;
    if (!envelope_read(message, size, &envelope))
        return;
    if (!envelope.id) {
        struct cdp_session session = cdp_session(cdp, envelope.session_id);
        dispatch(&session, envelope.method, NULL, message, size);
        if (text_equals(envelope.method, "Target.detachedFromTarget"))
            fail_detached(cdp, message, size);
        return;
    }
    pthread_mutex_lock(&cdp->lock);
    struct cdp_request *request = TAILQ_FIRST(&cdp->unanswered);
    while (request && request->id != envelope.id)
        request = TAILQ_NEXT(request, link);
    if (request) {
        buffer_append(&request->reply, message, size);
        request->refused = envelope.failed;
        settle(request);
    }
    pthread_mutex_unlock(&cdp->lock);
}

static void on_target_changed(void *context, const struct cdp_event *event)
{
    struct cdp *cdp = context;
    const char *id = json_string(event->params, "sessionId", event->session.id);
    bool crashed = text_equals(event->method, "Inspector.targetCrashed");
    if (!*id)
        return; /* malformed: the browser itself is no target */
    pthread_mutex_lock(&cdp->lock);
    for (size_t i = cdp->crashed.count; i-- > 0;) {
        if (text_equals(cdp->crashed.items[i].id, id))
            cdp->crashed.items[i] = cdp->crashed.items[--cdp->crashed.count];
    }
    if (crashed) {
        VECTOR_PUSH(&cdp->crashed, event->session);
        fail_requests(cdp, id, CRASHED);
    }
    pthread_mutex_unlock(&cdp->lock);
}

static void run_io(void *context)
{
    struct cdp *cdp = context;
    struct error end = {0};
    cdp->transport->ops->run(cdp->transport, on_message, cdp, &end);
    pthread_mutex_lock(&cdp->lock);
    cdp->end_cause = xasprintf("%s %s", cdp->peer, end.message);
    fail_requests(cdp, NULL, cdp->end_cause);
    pthread_mutex_unlock(&cdp->lock);
}

struct cdp *cdp_new_take(struct transport *transport, const char *peer)
{
    static const struct cdp_handler handlers[] = {
        {"Inspector.targetCrashed", on_target_changed},
        {"Inspector.targetReloadedAfterCrash", on_target_changed},
        {"Target.detachedFromTarget", on_target_changed},
        {0},
    };
    struct cdp *cdp = xalloc(sizeof *cdp);
    *cdp = (struct cdp){transport, peer, .lock = PTHREAD_MUTEX_INITIALIZER,
                        .dispatch_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    TAILQ_INIT(&cdp->unanswered);
    cdp_listen(cdp, NULL, handlers, cdp);
    thread_start(&cdp->io, "tabcap-io", run_io, cdp);
    return cdp;
}

void cdp_free(struct cdp *cdp)
{
    if (!cdp)
        return;
    cdp->transport->ops->stop(cdp->transport);
    thread_join(&cdp->io);
    cdp->transport->ops->free(cdp->transport);
    free(cdp->listeners.items);
    free(cdp->crashed.items);
    free(cdp->end_cause);
    free(cdp);
}
