#include "capture/clock/realms.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "capture/cdp/targets.h"
#include "capture/cdp/worker_start.h"
#include "capture/clock/clock_script.h"
#include "util/json_value.h"
#include "util/mem.h"
#include "util/text.h"

/* A worker may block for good, as the threads of WebAssembly do. */
#define WORKER_PATIENCE_US (5 * SECOND_US)
/* With a seed the date is fixed too, since pages animate by it: noon UTC on 1 January 2026. */
#define SEEDED_EPOCH_MS 1767268800000.0
/* A worker that has no timers is still starting. */
#define CALL                                                                             \
    "(method, values) => globalThis[Symbol.for('tabcap.clock')]?.[method](...values) ??" \
    "{ change: 0, wasBusy: !globalThis.setTimeout }\n//# sourceURL=tabcap://clock.js\n"
#define SET_TIME "globalThis[Symbol.for('tabcap.birthMs')] ?\?= %.17g"

struct realm {
    struct cdp_session session;
    char context_id[CDP_ID_SIZE];
    bool is_worker;
    struct cdp_request *request;
};

/* A window or frame, whose new documents are told the time by a script. */
struct host {
    struct cdp_session session;
    struct cdp_request *time_script;
};

struct realms {
    struct cdp *cdp;
    char *script;
    bool is_virtual;
    VECTOR(struct realm) blocked; /* workers, with the call that they have not answered */

    pthread_mutex_t lock;
    VECTOR(struct realm) all;
    VECTOR(struct host) hosts;
    VECTOR(struct cdp_session) workers; /* that have no context yet */
    double now_ms;
    int worker_count;
};

/* Needs the lock. */
static struct cdp_request *add_time_script(const struct realms *realms,
                                           const struct cdp_session *session)
{
    char *source = xasprintf(SET_TIME, realms->now_ms);
    struct cdp_request *request =
        cdp_begin(session, "Page.addScriptToEvaluateOnNewDocument", "{source:%s}", source);
    free(source);
    return request;
}

static void prepare_host(struct realms *realms, const struct cdp_session *session)
{
    if (realms->is_virtual) {
        VECTOR_PUSH(&realms->hosts, (struct host){*session, add_time_script(realms, session)});
        /* A new window has its first document already. */
        char *source = xasprintf(SET_TIME, realms->now_ms);
        cdp_send(session, "Runtime.evaluate", "{expression:%s}", source);
        free(source);
    }
    cdp_send(session, "Page.addScriptToEvaluateOnNewDocument", "{source:%s,runImmediately:true}",
             realms->script);
}

static void prepare_worker(struct realms *realms, const struct cdp_session *session)
{
    char *source = xasprintf(SET_TIME "; globalThis[Symbol.for('tabcap.worker')] = %d",
                             realms->now_ms, ++realms->worker_count);
    cdp_send(session, "Runtime.evaluate", "{expression:%s}", source);
    worker_start_request(session);
    VECTOR_PUSH(&realms->workers, *session);
    free(source);
}

static void on_worker_starting(void *context, const struct cdp_event *event)
{
    const struct realms *realms = context;
    cdp_send(&event->session, "Runtime.evaluate", "{expression:%s}", realms->script);
}

static void on_target(void *context, const struct cdp_event *event)
{
    struct realms *realms = context;
    const char *type = json_string(event->params, "type", "");
    pthread_mutex_lock(&realms->lock);
    if (text_equals(type, "page") || text_equals(type, "iframe"))
        prepare_host(realms, &event->session);
    else if (text_equals(type, "worker") || text_equals(type, "shared_worker"))
        prepare_worker(realms, &event->session);
    pthread_mutex_unlock(&realms->lock);
}

static void stop_animations(const struct cdp_session *session)
{
    cdp_send(session, "Animation.setPlaybackRate", "{playbackRate:0}");
}

/* Any session that leaves a target sets its animations going again. */
static void on_detached(void *context, const struct cdp_event *event)
{
    (void)event;
    struct realms *realms = context;
    pthread_mutex_lock(&realms->lock);
    for (size_t i = 0; i < realms->hosts.count; i++)
        stop_animations(&realms->hosts.items[i].session);
    pthread_mutex_unlock(&realms->lock);
}

static void on_context(void *context, const struct cdp_event *event)
{
    struct realms *realms = context;
    struct realm realm = {.session = event->session};
    snprintf(realm.context_id, CDP_ID_SIZE, "%s",
             json_string(event->params, "context.uniqueId", ""));
    pthread_mutex_lock(&realms->lock);
    for (size_t i = realms->workers.count; i-- > 0;) {
        if (text_equals(realms->workers.items[i].id, event->session.id)) {
            realms->workers.items[i] = realms->workers.items[--realms->workers.count];
            realm.is_worker = true;
        }
    }
    bool is_document = !realm.is_worker && json_bool(event->params, "context.auxData.isDefault");
    if (realms->is_virtual && is_document)
        stop_animations(&event->session);
    if (realms->is_virtual && (is_document || realm.is_worker))
        VECTOR_PUSH(&realms->all, realm);
    pthread_mutex_unlock(&realms->lock);
}

struct realms *realms_new(struct cdp *cdp, const struct page_options *options)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target},
        {"Runtime.executionContextCreated", on_context},
        {WORKER_STARTING, on_worker_starting},
        {"Target.detachedFromTarget", on_detached},
        {0},
    };
    bool is_virtual = options->clock == CLOCK_KIND_VIRTUAL;
    cJSON *settings =
        json_make("{isVirtual:%i,epochMs:%f}", is_virtual,
                  options->seed_given ? SEEDED_EPOCH_MS : 1000.0 * (double)time(NULL));
    if (options->seed_given)
        json_set(&settings, "seed:%d", options->seed);
    struct realms *realms = xalloc(sizeof *realms);
    *realms = (struct realms){.cdp = cdp,
                              .script = clock_script_join(settings),
                              .is_virtual = is_virtual,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    cJSON_Delete(settings);
    cdp_listen(cdp, NULL, handlers, realms);
    return realms;
}

/* The new script comes after the old one, so a document that begins meanwhile has either. */
void realms_set_time(struct realms *realms, double now_ms, struct wait wait)
{
    pthread_mutex_lock(&realms->lock);
    realms->now_ms = now_ms;
    for (size_t i = realms->hosts.count; i-- > 0;) {
        struct host before = realms->hosts.items[i];
        realms->hosts.items[i].time_script = add_time_script(realms, &before.session);
        pthread_mutex_unlock(&realms->lock);
        cJSON *result;
        bool is_there = cdp_await(before.time_script, wait, &result, NULL);
        if (is_there)
            cdp_send(&before.session, "Page.removeScriptToEvaluateOnNewDocument", "{identifier:%s}",
                     json_string(result, "identifier", ""));
        cJSON_Delete(result);
        pthread_mutex_lock(&realms->lock);
        if (!is_there) {
            cdp_abandon(realms->hosts.items[i].time_script);
            realms->hosts.items[i] = realms->hosts.items[--realms->hosts.count];
        }
    }
    pthread_mutex_unlock(&realms->lock);
}

size_t realms_count(struct realms *realms)
{
    pthread_mutex_lock(&realms->lock);
    size_t count = realms->all.count;
    pthread_mutex_unlock(&realms->lock);
    return count;
}

static void readmit_workers(struct realms *realms)
{
    for (size_t i = realms->blocked.count; i-- > 0;) {
        struct realm *worker = &realms->blocked.items[i];
        if (!cdp_answered(worker->request, wait_for(0), NULL))
            continue;
        cdp_abandon(worker->request);
        VECTOR_PUSH(&realms->all, *worker);
        *worker = realms->blocked.items[--realms->blocked.count];
    }
}

static void take_out(struct realms *realms, const struct realm *realm)
{
    pthread_mutex_lock(&realms->lock);
    struct realm *place = realms->all.items;
    while (!text_equals(place->context_id, realm->context_id) ||
           !text_equals(place->session.id, realm->session.id))
        place++;
    memmove(place, place + 1, (realms->all.items + --realms->all.count - place) * sizeof *place);
    pthread_mutex_unlock(&realms->lock);
}

/* A realm that has gone is found out here: its call fails. */
static cJSON *await_answer(struct realms *realms, const struct realm *realm, struct wait wait,
                           struct wait patience)
{
    if (realm->is_worker && !cdp_answered(realm->request, patience, NULL)) {
        take_out(realms, realm);
        VECTOR_PUSH(&realms->blocked, *realm);
        return json_make("{change:%d,unfollowed:['a worker that is blocked or busy']}", CHANGE_ANY);
    }
    cJSON *result;
    if (!cdp_await(realm->request, wait, &result, NULL)) {
        take_out(realms, realm);
        return json_make("{wasBusy:true}");
    }
    cJSON *answer = cJSON_DetachItemFromObject(cJSON_GetObjectItem(result, "result"), "value");
    cJSON_Delete(result);
    return answer ? answer : cJSON_CreateObject();
}

cJSON *realms_call(struct realms *realms, const char *method, const char *arguments,
                   struct wait wait)
{
    pthread_mutex_lock(&realms->lock);
    readmit_workers(realms);
    size_t count = realms->all.count;
    struct realm *called = xalloc(count * sizeof *called);
    for (size_t i = 0; i < count; i++) {
        called[i] = realms->all.items[i];
        called[i].request =
            cdp_begin(&called[i].session, "Runtime.callFunctionOn",
                      "{functionDeclaration:%s,uniqueContextId:%s,returnByValue:true,"
                      "awaitPromise:true,arguments:[{value:%s},{value:%p}]}",
                      CALL, called[i].context_id, method, arguments);
    }
    pthread_mutex_unlock(&realms->lock);
    cJSON *answers = cJSON_CreateArray();
    struct wait patience = wait_within(wait, WORKER_PATIENCE_US);
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(answers, await_answer(realms, &called[i], wait, patience));
    free(called);
    return answers;
}

void realms_free(struct realms *realms)
{
    if (!realms)
        return;
    cdp_unlisten(realms->cdp, realms);
    for (size_t i = 0; i < realms->blocked.count; i++)
        cdp_abandon(realms->blocked.items[i].request);
    for (size_t i = 0; i < realms->hosts.count; i++)
        cdp_abandon(realms->hosts.items[i].time_script);
    free(realms->blocked.items);
    free(realms->hosts.items);
    free(realms->workers.items);
    free(realms->all.items);
    free(realms->script);
    free(realms);
}
