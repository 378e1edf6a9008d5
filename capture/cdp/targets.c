#include "capture/cdp/targets.h"

#include <stdio.h>
#include <string.h>

#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"

#define AUTO_ATTACH "{autoAttach:true,waitForDebuggerOnStart:true,flatten:true,filter:%p}"
#define OF_BROWSER \
    "[{\"type\":\"page\"},{\"type\":\"service_worker\"},{\"type\":\"shared_worker\"}]"
/* Chromium pauses every kind of worker and worklet for us, also those that the filter leaves out,
 * which then never start. So this names only one that the browser itself reports. It reports
 * service workers too, but their script is fetched at once unless their frame's session holds it
 * back. */
#define OF_TARGET "[{\"type\":\"shared_worker\",\"exclude\":true},{}]"

struct targets {
    struct cdp *cdp;
    struct target_scope scope;
    atomic_bool started; /* the targets that were there before us have all been reported */
    atomic_bool opening_unlisted;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    VECTOR(struct target) all;
    struct target window;
};

static bool is_window(const struct target *target)
{
    return text_equals(target->type, "page");
}

/* Needs the lock. */
static bool is_attached(const struct targets *targets, const char *target_id)
{
    for (size_t i = 0; i < targets->all.count; i++) {
        if (text_equals(targets->all.items[i].id, target_id))
            return true;
    }
    return false;
}

/* For a target that the browser itself reports. Needs the lock. */
static bool is_in_scope(struct targets *targets, const struct target *target, const cJSON *info)
{
    const struct target_scope *scope = &targets->scope;
    if (text_starts_with(json_string(info, "url", ""), "chrome-extension:") ||
        (is_window(target) && atomic_load(&targets->opening_unlisted)))
        return false;
    if (*scope->tab_id)
        return text_equals(target->id, scope->tab_id) ||
               (atomic_load(&targets->started) &&
                is_attached(targets, json_string(info, "openerId", "")));
    return !*scope->context_id ||
           text_equals(json_string(info, "browserContextId", ""), scope->context_id);
}

static void resume(const struct target *target)
{
    cdp_send(&target->session, "Runtime.runIfWaitingForDebugger", "{}");
}

static void admit(struct targets *targets, const struct target *target, const char *url,
                  bool is_new)
{
    cdp_send(&target->session, "Target.setAutoAttach", AUTO_ATTACH, OF_TARGET);
    cdp_emit(&target->session, TARGET_ATTACHED, "{type:%s,targetId:%s,url:%s,isNew:%i}",
             target->type, target->id, url, is_new);
    pthread_mutex_lock(&targets->lock);
    VECTOR_PUSH(&targets->all, *target);
    if (!targets->window.session.cdp && is_window(target))
        targets->window = *target;
    resume(target);
    pthread_cond_broadcast(&targets->changed);
    pthread_mutex_unlock(&targets->lock);
}

/* For a target that a window or frame reports. Others, such as a PDF viewer, are the browser's. */
static bool is_part_of_page(const struct target *target, const char *url)
{
    return !text_starts_with(url, "chrome-extension:") &&
           (text_equals(target->type, "iframe") || text_equals(target->type, "worker") ||
            text_equals(target->type, "worklet"));
}

static void on_attached(void *context, const struct cdp_event *event)
{
    struct targets *targets = context;
    const cJSON *info = json_get(event->params, "targetInfo");
    const char *url = json_string(info, "url", "");
    struct target target = {cdp_session(targets->cdp, json_string(event->params, "sessionId", ""))};
    snprintf(target.id, sizeof target.id, "%s", json_string(info, "targetId", ""));
    snprintf(target.type, sizeof target.type, "%s", json_string(info, "type", ""));
    memcpy(target.parent_session_id, event->session.id, CDP_ID_SIZE);

    pthread_mutex_lock(&targets->lock);
    bool known = is_attached(targets, target.id);
    bool wanted = !known && (*event->session.id ? is_part_of_page(&target, url)
                                                : is_in_scope(targets, &target, info));
    pthread_mutex_unlock(&targets->lock);
    bool waiting = json_bool(event->params, "waitingForDebugger");
    if (wanted) {
        admit(targets, &target, url, waiting);
        return;
    }
    /* A session that was asked for, as sound needs, belongs to whoever asked. */
    bool is_duplicate = *event->session.id && text_equals(target.type, "service_worker");
    if (waiting)
        resume(&target);
    if (waiting || is_duplicate || (!atomic_load(&targets->started) && !known))
        cdp_send(&event->session, "Target.detachFromTarget", "{sessionId:%s}", target.session.id);
}

/* Forgets a target and those below it, which get no event of their own. Needs the lock. */
static void forget(struct targets *targets, const char *session_id)
{
    for (size_t i = targets->all.count; i-- > 0;) {
        struct target *target = &targets->all.items[i];
        if (text_equals(target->session.id, session_id)) {
            memmove(target, target + 1, (--targets->all.count - i) * sizeof *target);
        } else if (text_equals(target->parent_session_id, session_id)) {
            struct cdp_session child = target->session;
            forget(targets, child.id);
        }
    }
}

static void on_detached(void *context, const struct cdp_event *event)
{
    struct targets *targets = context;
    const char *session_id = json_string(event->params, "sessionId", "?");
    pthread_mutex_lock(&targets->lock);
    forget(targets, session_id);
    for (size_t i = 0; i < targets->all.count; i++) {
        if (text_equals(targets->window.session.id, session_id) &&
            is_window(&targets->all.items[i]))
            targets->window = targets->all.items[i];
    }
    pthread_mutex_unlock(&targets->lock);
}

struct targets *targets_new(struct cdp *cdp, const struct target_scope *scope)
{
    static const struct cdp_handler handlers[] = {
        {"Target.attachedToTarget", on_attached},
        {"Target.detachedFromTarget", on_detached},
        {0},
    };
    struct targets *targets = xalloc(sizeof *targets);
    *targets = (struct targets){cdp, *scope, .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, targets);
    return targets;
}

bool targets_start(struct targets *targets, struct wait wait, struct error *err)
{
    struct cdp_session root = cdp_session(targets->cdp, "");
    bool ok = cdp_call(&root, wait, NULL, err, "Target.setAutoAttach", AUTO_ATTACH, OF_BROWSER);
    atomic_store(&targets->started, true);
    pthread_mutex_lock(&targets->lock);
    while (ok && !targets->window.session.cdp)
        ok = cdp_check(&root, err) && wait_on(wait, &targets->changed, &targets->lock, err);
    pthread_mutex_unlock(&targets->lock);
    return ok || error_context(err, "waiting for the browser's window");
}

struct target targets_window(struct targets *targets)
{
    pthread_mutex_lock(&targets->lock);
    struct target window = targets->window;
    pthread_mutex_unlock(&targets->lock);
    return window;
}

void targets_select(struct targets *targets, const struct target *window)
{
    pthread_mutex_lock(&targets->lock);
    targets->window = *window;
    pthread_mutex_unlock(&targets->lock);
}

struct target *targets_list(struct targets *targets, size_t *count)
{
    pthread_mutex_lock(&targets->lock);
    *count = targets->all.count;
    struct target *copy = xalloc(*count * sizeof *copy);
    for (size_t i = 0; i < *count; i++)
        copy[i] = targets->all.items[i];
    pthread_mutex_unlock(&targets->lock);
    return copy;
}

bool targets_open_unlisted(struct targets *targets, struct wait wait, struct target *tab,
                           struct error *err)
{
    struct cdp_session root = cdp_session(targets->cdp, "");
    struct buffer params = {0};
    json_write(&params, "url:'about:blank',background:true");
    if (*targets->scope.context_id)
        json_write(&params, ",browserContextId:%s", targets->scope.context_id);
    *tab = (struct target){.type = "page"};
    cJSON *result;
    atomic_store(&targets->opening_unlisted, true);
    bool ok = cdp_call(&root, wait, &result, err, "Target.createTarget", "{%p}", params.data);
    snprintf(tab->id, sizeof tab->id, "%s", json_string(result, "targetId", ""));
    ok = ok && cdp_attach(targets->cdp, tab->id, wait, &tab->session, err);
    atomic_store(&targets->opening_unlisted, false);
    cJSON_Delete(result);
    buffer_free(&params);
    return ok;
}

void targets_free(struct targets *targets)
{
    if (!targets)
        return;
    cdp_unlisten(targets->cdp, targets);
    free(targets->all.items);
    free(targets);
}
