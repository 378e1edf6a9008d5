#include "capture/run/calls.h"

#include <semaphore.h>
#include <string.h>

#include "capture/page/remote_value.h"
#include "capture/run/script_api.h"
#include "util/json_write.h"
#include "util/queue.h"
#include "util/text.h"
#include "util/thread.h"

#define BACKLOG_BYTES ((size_t)64 << 20)
#define MAX_OVERLAPPING 256

struct calls {
    struct page *page;
    struct cdp_session window;
    const char *run_id;
    const char *holder;
    struct cancel ended;
    struct wait wait;
    struct queue *waiting;
    struct thread dispatcher;
    sem_t begun;

    /* The clock is paused for a call that is yet to be served, unless it is waiting for its turn.
     */
    pthread_mutex_t lock;
    int unserved_count;
    bool is_turn_taken;
};

struct call {
    struct calls *calls;
    cJSON *message;
    double context_id;
    struct thread thread;
    bool is_unserved;
    bool begun;
    bool answered;
    atomic_bool done;
};

static bool pauses_clock(const struct calls *calls)
{
    return calls->unserved_count > 0 && !calls->is_turn_taken;
}

enum turn_event {
    CALL_ARRIVED,
    CALL_DROPPED,
    CALL_TOOK_TURN,
    CALL_ENDED_TURN,
};

static void count_turn(struct calls *calls, enum turn_event event)
{
    pthread_mutex_lock(&calls->lock);
    bool paused = pauses_clock(calls);
    if (event != CALL_ENDED_TURN)
        calls->unserved_count += event == CALL_ARRIVED ? 1 : -1;
    if (event == CALL_TOOK_TURN || event == CALL_ENDED_TURN)
        calls->is_turn_taken = event == CALL_TOOK_TURN;
    if (paused != pauses_clock(calls))
        (paused ? page_clock_resume : page_clock_pause)(page_clock(calls->page));
    pthread_mutex_unlock(&calls->lock);
}

static void call_free(void *item)
{
    struct call *call = item;
    if (call->is_unserved)
        count_turn(call->calls, CALL_DROPPED);
    thread_join(&call->thread);
    cJSON_Delete(call->message);
    free(call);
}

static void answer(struct call *call, const char *value_json, const struct error *failure)
{
    /* A script that is over has nobody left to catch an error. */
    if (call->answered || cancel_requested(&call->calls->ended))
        return;
    call->answered = true;
    struct buffer result = {0};
    if (failure->code)
        json_write(&result, "{error:%s}", failure->message);
    else if (value_json)
        json_write(&result, "{value:%p}", value_json);
    else
        json_write(&result, "{}");
    cdp_send(&call->calls->window, "Runtime.callFunctionOn",
             "{executionContextId:%f,functionDeclaration:%s,arguments:[{value:%f},{value:%p}]}",
             call->context_id,
             "(id, result) => globalThis[Symbol.for('tabcap')].answer(id, result)",
             json_number(call->message, "id", 0), result.data);
    buffer_free(&result);
}

static void on_stage(void *context, enum gesture_stage stage)
{
    struct call *call = context;
    if (stage == GESTURE_DETACHED)
        answer(call, NULL, &(struct error){0});
    if (!call->begun) {
        count_turn(call->calls, CALL_ENDED_TURN);
        sem_post(&call->calls->begun);
    }
    call->begun = true;
}

static void serve(void *context)
{
    struct call *call = context;
    struct calls *calls = call->calls;
    struct script_call request = {
        .page = calls->page,
        .holder = calls->holder,
        .method = json_string(call->message, "method", ""),
        .params = json_get(call->message, "params"),
        .gesture = {page_input(calls->page), calls->window, calls->wait, on_stage, call},
    };
    struct error failure = {0};
    page_clock_enter(page_clock(calls->page), calls->wait);
    count_turn(calls, CALL_TOOK_TURN);
    script_api_serve(&request, &failure);
    answer(call, request.result.data, &failure);
    buffer_free(&request.result);
    on_stage(call, GESTURE_BEGUN);
    page_clock_leave(page_clock(calls->page));
    atomic_store(&call->done, true);
}

static void dispatch(void *context)
{
    struct calls *calls = context;
    struct call *running[MAX_OVERLAPPING];
    size_t count = 0;
    for (struct call *call; (call = queue_pop(calls->waiting, UNTIL_CLOSED));) {
        for (size_t i = count; i-- > 0;) {
            if (atomic_load(&running[i]->done)) {
                call_free(running[i]);
                running[i] = running[--count];
            }
        }
        if (count == MAX_OVERLAPPING || cancel_requested(&calls->ended)) {
            answer(call, NULL, &(struct error){ERROR_SCRIPT, "too many calls at once: await some"});
            call_free(call);
            continue;
        }
        running[count++] = call;
        call->is_unserved = false;
        thread_start(&call->thread, "tabcap-input", serve, call);
        sem_wait(&calls->begun);
    }
    while (count > 0)
        call_free(running[--count]);
}

static void on_call(void *context, const struct cdp_event *event)
{
    struct calls *calls = context;
    size_t size = strlen(json_string(event->params, "payload", ""));
    struct call *call = xalloc(sizeof *call);
    *call = (struct call){calls, remote_parse_payload(event->params),
                          json_number(event->params, "executionContextId", 0)};
    if (!text_equals(json_string(call->message, "run", ""), calls->run_id)) {
        call_free(call);
        return;
    }
    call->is_unserved = true;
    count_turn(calls, CALL_ARRIVED);
    queue_push_take(calls->waiting, call, sizeof *call + size);
}

struct calls *calls_start(struct page *page, const struct cdp_session *window, const char *run_id,
                          const char *holder, struct wait wait)
{
    static const struct cdp_handler handlers[] = {{"Runtime.bindingCalled", on_call}, {0}};
    struct calls *calls = xalloc(sizeof *calls);
    *calls = (struct calls){page,
                            *window,
                            run_id,
                            holder,
                            {.parent = wait.cancel},
                            {wait.deadline_us, &calls->ended},
                            queue_new(BACKLOG_BYTES, call_free),
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&calls->begun, 0, 0);
    thread_start(&calls->dispatcher, "tabcap-calls", dispatch, calls);
    cdp_listen(page_cdp(page), window->id, handlers, calls);
    return calls;
}

void calls_end(struct calls *calls)
{
    struct page *page = calls->page;
    cdp_unlisten(page_cdp(page), calls);
    cancel_request(&calls->ended);
    queue_close(calls->waiting);
    thread_join(&calls->dispatcher);
    if (leases_holds(page_leases(page), INPUT_LEASE, calls->holder))
        input_release_all(page_input(page), &calls->window);
    queue_free(calls->waiting);
    sem_destroy(&calls->begun);
    free(calls);
}
