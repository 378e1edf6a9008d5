#include "capture/page/inspector.h"

#include <stdio.h>
#include <string.h>

#include "capture/input/input.h"
#include "capture/page/reader_script.h"
#include "capture/page/remote_value.h"
#include "util/json_write.h"
#include "util/text.h"

#define ACTION_BINDING "__tabcapAction"
#define RETRY_US (10 * MILLISECOND_US)
/* More than one reading gives out. */
#define REFS_OF_LOST_READING 1000000

/* Gives 0 where the readers are missing. */
#define CALL                                                             \
    "async function (method, argument) { const readers = " READERS "; "  \
    "return readers ? { value: await readers[method](argument) } : 0; }" \
    "\n//# sourceURL=tabcap://call.js\n"

/* Without `first`, only if the page has been read before. */
static void install(struct inspector *inspector, const struct cdp_session *session,
                    const char *context_id, bool first)
{
    pthread_mutex_lock(&inspector->lock);
    if (first && !inspector->script)
        inspector->script = reader_script_join();
    const char *script = inspector->script;
    pthread_mutex_unlock(&inspector->lock);
    if (!script)
        return;
    cdp_send(session, "Runtime.addBinding", "{name:%s}", ACTION_BINDING);
    cdp_send(session, "Runtime.evaluate",
             "{expression:%s,uniqueContextId:%s,includeCommandLineAPI:true,silent:true}", script,
             context_id);
}

/* A person may act in a new document before we read it. */
static void on_context(void *context, const struct cdp_event *event)
{
    if (json_bool(event->params, "context.auxData.isDefault"))
        install(context, &event->session, json_string(event->params, "context.uniqueId", ""),
                false);
}

static void on_binding(void *context, const struct cdp_event *event)
{
    struct inspector *inspector = context;
    if (!text_equals(json_string(event->params, "name", ""), ACTION_BINDING))
        return;
    cJSON *report = remote_parse_payload(event->params);
    const char *action = json_string(report, "action", "");
    const char *effects = json_string(report, "effects", NULL);
    bool driven = !leases_holds(inspector->leases, INPUT_LEASE, NULL);
    bool trusted = json_bool(report, "trusted");
    bool ours = atomic_load(&inspector->actions_under_way) && (driven || !trusted);
    const char *by = !trusted ? "page" : driven ? "script" : "person";
    if (effects)
        page_history_add_effects(inspector->history, action, effects);
    else if (!ours)
        page_history_add_action(inspector->history, by, action, NULL);
    cJSON_Delete(report);
}

struct inspector *inspector_new(struct cdp *cdp, struct targets *targets, struct leases *leases,
                                struct page_clock *clock)
{
    static const struct cdp_handler handlers[] = {
        {"Runtime.executionContextCreated", on_context},
        {"Runtime.bindingCalled", on_binding},
        {0},
    };
    struct inspector *inspector = xalloc(sizeof *inspector);
    *inspector = (struct inspector){
        .frames = frames_new(cdp, targets),
        .history = page_history_new(cdp),
        .next_ref = 1,
        .cdp = cdp,
        .leases = leases,
        .clock = clock,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    cdp_listen(cdp, NULL, handlers, inspector);
    return inspector;
}

static bool call_once(struct inspector *inspector, const struct frame *frame, const char *method,
                      const char *argument, struct wait wait, cJSON **result, struct error *err)
{
    struct cdp_request *request =
        cdp_begin(&frame->session, "Runtime.callFunctionOn",
                  "{functionDeclaration:%s,uniqueContextId:%s,arguments:[{value:%s},%p],"
                  "returnByValue:true,awaitPromise:true}",
                  CALL, frame->context_id, method, argument);
    return page_clock_await(inspector->clock, request, wait, result, err) &&
           remote_check_result(*result, err);
}

bool inspector_call(struct inspector *inspector, const struct frame *frame, const char *method,
                    const char *argument, struct wait wait, cJSON **value, struct error *err)
{
    cJSON *result = NULL;
    bool ok = call_once(inspector, frame, method, argument, wait, &result, err);
    if (ok && !cJSON_IsObject(json_get(result, "result.value"))) {
        cJSON_Delete(result);
        install(inspector, &frame->session, frame->context_id, true);
        ok = call_once(inspector, frame, method, argument, wait, &result, err);
    }
    cJSON *answer = cJSON_GetObjectItem(cJSON_GetObjectItem(result, "result"), "value");
    ok = ok && (cJSON_IsObject(answer) ||
                error_set(err, ERROR_BROWSER, "the page does not let itself be read"));
    *value = ok ? cJSON_DetachItemFromObject(answer, "value") : NULL;
    cJSON_Delete(result);
    return ok;
}

static bool begin_numbering(struct inspector *inspector, struct wait wait, struct error *err)
{
    bool ok = true;
    pthread_mutex_lock(&inspector->lock);
    while (ok && inspector->numbering)
        ok = wait_on(wait, &inspector->changed, &inspector->lock, err);
    if (ok)
        inspector->numbering = true;
    pthread_mutex_unlock(&inspector->lock);
    return ok;
}

static void end_numbering(struct inspector *inspector, long long next_ref)
{
    pthread_mutex_lock(&inspector->lock);
    atomic_store(&inspector->next_ref, next_ref);
    inspector->numbering = false;
    pthread_cond_signal(&inspector->changed);
    pthread_mutex_unlock(&inspector->lock);
}

bool inspector_read(struct inspector *inspector, const struct frame *frame, const char *reader,
                    const char *options, struct wait wait, cJSON **reading, struct error *err)
{
    *reading = NULL;
    if (!begin_numbering(inspector, wait, err))
        return false;
    long long first = atomic_load(&inspector->next_ref);
    struct buffer request = {0};
    json_write(&request, "{value:{reader:%s,options:%p,firstRef:%lld}}", reader, options, first);
    cJSON *answer;
    struct error failure = {0};
    inspector_call(inspector, frame, "read", request.data, wait, &answer, &failure);
    /* A document that has not answered yet may still do the reading, and keep its refs. */
    bool unanswered = failure.code == ERROR_TIMEOUT || failure.code == ERROR_CANCELLED;
    double given = json_number(answer, "nextRef", 0) - (double)first;
    end_numbering(inspector, first + (unanswered                 ? REFS_OF_LOST_READING
                                      : given > 0 && given < 1e9 ? (long long)given
                                                                 : 0));
    if (json_get(answer, "problem"))
        error_set(&failure, ERROR_USAGE, "%s", json_string(answer, "problem", ""));
    if (cJSON_IsObject(json_get(answer, "reading")))
        *reading = cJSON_DetachItemFromObject(answer, "reading");
    cJSON_Delete(answer);
    buffer_free(&request);
    return error_forward(err, &failure);
}

bool inspector_read_top(struct inspector *inspector, struct target window, struct frame *top,
                        const char *reader, const char *options, struct wait wait, cJSON **reading,
                        struct error *err)
{
    *reading = NULL;
    while (frames_top(inspector->frames, window, wait, top, err)) {
        struct error failure = {0};
        inspector_read(inspector, top, reader, options, wait, reading, &failure);
        if (!frames_lost(inspector->frames, top, &failure, wait))
            return error_forward(err, &failure);
        if (!wait_sleep(wait, RETRY_US, err))
            break;
    }
    return false;
}

bool inspector_resolve(const struct frame *frame, const char *ref, const char *group,
                       struct wait wait, char object_id[CDP_ID_SIZE], struct error *err)
{
    cJSON *result;
    bool ok = cdp_call(&frame->session, wait, &result, err, "Runtime.callFunctionOn",
                       "{functionDeclaration:%s,uniqueContextId:%s,arguments:[{value:%s}],"
                       "objectGroup:%s}",
                       "(ref) => " READERS ".elementOf(ref)", frame->context_id, ref, group);
    snprintf(object_id, CDP_ID_SIZE, "%s", json_string(result, "result.objectId", ""));
    cJSON_Delete(result);
    return ok;
}

bool inspector_enter(struct inspector *inspector, const struct frame *parent, const char *ref,
                     struct wait wait, int64_t patience_us, struct frame *child)
{
    char object_id[CDP_ID_SIZE];
    cJSON *result = NULL;
    bool ok = inspector_resolve(parent, ref, "tabcap-frames", wait, object_id, NULL) &&
              cdp_call(&parent->session, wait, &result, NULL, "DOM.describeNode", "{objectId:%s}",
                       object_id) &&
              frames_await(inspector->frames, json_string(result, "node.frameId", ""),
                           wait_within(wait, patience_us), child, NULL);
    cdp_send(&parent->session, "Runtime.releaseObject", "{objectId:%s}", object_id);
    cJSON_Delete(result);
    return ok;
}

void inspector_free(struct inspector *inspector)
{
    if (!inspector)
        return;
    cdp_unlisten(inspector->cdp, inspector);
    page_history_free(inspector->history);
    frames_free(inspector->frames);
    free(inspector->script);
    free(inspector);
}
