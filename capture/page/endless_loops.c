#include "capture/page/endless_loops.h"

#include <string.h>

#include "util/embed.h"
#include "util/mem.h"
#include "util/queue.h"
#include "util/text.h"

EMBED(whole_stack_source, "capture/page/endless_loops.js");

#define BUSY_US (500 * MILLISECOND_US)
#define STOP_US (2 * SECOND_US)

struct watch {
    struct cdp_session window;
    struct cdp_session debugger; /* its own, since others enable and disable that domain */
};

struct endless_loops {
    struct cdp *cdp;
    pthread_mutex_t lock;
    VECTOR(struct watch) watches;
    pthread_mutex_t pausing; /* held by the one thread that has the page paused */
};

static bool find_debugger(struct endless_loops *loops, const struct cdp_session *window,
                          struct cdp_session *debugger)
{
    bool found = false;
    pthread_mutex_lock(&loops->lock);
    for (size_t i = 0; !found && i < loops->watches.count; i++) {
        found = text_equals(loops->watches.items[i].window.id, window->id);
        *debugger = loops->watches.items[i].debugger;
    }
    pthread_mutex_unlock(&loops->lock);
    return found;
}

static void unwatch(struct endless_loops *loops, const char *window_session_id)
{
    pthread_mutex_lock(&loops->lock);
    struct watch *watches = loops->watches.items;
    for (size_t i = loops->watches.count; i-- > 0;) {
        if (text_equals(watches[i].window.id, window_session_id)) {
            cdp_detach(&watches[i].debugger);
            watches[i] = watches[--loops->watches.count];
        }
    }
    pthread_mutex_unlock(&loops->lock);
}

/* A debugger is told of every script, which would slow the loading of the next document. */
static void on_navigated(void *context, const struct cdp_event *event)
{
    if (!json_get(event->params, "frame.parentId"))
        unwatch(context, event->session.id);
}

static void on_detached(void *context, const struct cdp_event *event)
{
    unwatch(context, json_string(event->params, "sessionId", "?"));
}

struct endless_loops *endless_loops_new(struct cdp *cdp)
{
    static const struct cdp_handler handlers[] = {
        {"Page.frameNavigated", on_navigated},
        {"Target.detachedFromTarget", on_detached},
        {0},
    };
    struct endless_loops *loops = xalloc(sizeof *loops);
    *loops = (struct endless_loops){
        .cdp = cdp, .lock = PTHREAD_MUTEX_INITIALIZER, .pausing = PTHREAD_MUTEX_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, loops);
    return loops;
}

void endless_loops_watch(struct endless_loops *loops, const struct target *window, struct wait wait)
{
    struct cdp_session debugger;
    if (find_debugger(loops, &window->session, &debugger) ||
        !cdp_attach(loops->cdp, window->id, wait, &debugger, NULL))
        return;
    /* A `debugger` statement must stop nothing, from the very start. */
    cdp_send(&debugger, "Debugger.setSkipAllPauses", "{skip:true}");
    bool ok = cdp_call(&debugger, wait, NULL, NULL, "Debugger.enable", "{maxScriptsCacheSize:0}");
    cdp_send(&debugger, "Debugger.setBreakpointsActive", "{active:false}");
    if (!ok ||
        !cdp_call(&debugger, wait, NULL, NULL, "Debugger.setSkipAllPauses", "{skip:false}")) {
        cdp_detach(&debugger);
        return;
    }
    pthread_mutex_lock(&loops->lock);
    VECTOR_PUSH(&loops->watches, (struct watch){.window = window->session, .debugger = debugger});
    pthread_mutex_unlock(&loops->lock);
}

static bool is_busy(const struct cdp_session *window)
{
    struct error silence = {0};
    cdp_ping(window, wait_for(BUSY_US), &silence);
    return silence.code == ERROR_TIMEOUT;
}

static void on_paused(void *pauses, const struct cdp_event *event)
{
    (void)event;
    queue_close(pauses);
}

static bool pause_page(const struct cdp_session *debugger)
{
    static const struct cdp_handler handlers[] = {{"Debugger.paused", on_paused}, {0}};
    struct queue *pauses = queue_new(0, free);
    cdp_listen(debugger->cdp, debugger->id, handlers, pauses);
    cdp_send(debugger, "Debugger.pause", "{}");
    queue_pop(pauses, wait_for(STOP_US));
    cdp_unlisten(debugger->cdp, pauses);
    bool paused = queue_ended(pauses);
    queue_free(pauses);
    return paused;
}

static bool is_running(const struct cdp_session *debugger, const char *mark)
{
    cJSON *result;
    cdp_call(debugger, wait_for(STOP_US), &result, NULL, "Runtime.evaluate",
             "{expression:%s,silent:true}", whole_stack_source);
    bool found = strstr(json_string(result, "result.value", ""), mark);
    cJSON_Delete(result);
    return found;
}

bool endless_loops_stop(struct endless_loops *loops, const struct target *window, const char *mark)
{
    struct cdp_session debugger;
    if (!find_debugger(loops, &window->session, &debugger) || !is_busy(&window->session))
        return false;
    pthread_mutex_lock(&loops->pausing);
    bool paused = pause_page(&debugger);
    bool stopped = paused && is_running(&debugger, mark);
    /* Detaching also takes back a pause that has yet to happen. */
    if (!paused || !cdp_call(&debugger, wait_for(STOP_US), NULL, NULL, "Debugger.resume",
                             "{terminateOnResume:%i}", stopped))
        unwatch(loops, window->session.id);
    pthread_mutex_unlock(&loops->pausing);
    return stopped;
}

bool endless_loops_is_pausing(struct endless_loops *loops)
{
    if (pthread_mutex_trylock(&loops->pausing))
        return true;
    pthread_mutex_unlock(&loops->pausing);
    return false;
}

bool endless_loops_stop_any(const struct cdp_session *window)
{
    return is_busy(window) &&
           cdp_call(window, wait_for(STOP_US), NULL, NULL, "Runtime.terminateExecution", "{}");
}

void endless_loops_free(struct endless_loops *loops)
{
    if (!loops)
        return;
    cdp_unlisten(loops->cdp, loops);
    free(loops->watches.items);
    free(loops);
}
