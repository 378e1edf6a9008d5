/* V8 sends the asynchronous part of a stack only with warnings and errors. For other lines it sends
 * an id to ask with, so such a line, and all that follow it, wait in a queue for the answer. */
#include "capture/page/log_router.h"

#include <string.h>

#include "capture/app/script.h"
#include "util/mem.h"
#include "util/queue.h"
#include "util/text.h"
#include "util/thread.h"

#define ASYNC_DEPTH 64
#define MAX_WAITING_BYTES ((size_t)64 << 20)
#define CHECK_PERIOD_US (25 * MILLISECOND_US)

struct route {
    char *run_id;
    struct cdp_session window;
    struct log_queue *log_queue;
};

struct line {
    char *text;
    char *run_id;               /* NULL for the owner */
    struct cdp_request *lookup; /* of the rest of its stack; may be NULL */
};

struct log_router {
    struct log_queue *owner;
    struct queue *waiting;
    struct thread sorter;

    pthread_mutex_t lock;
    pthread_cond_t progressed;
    VECTOR(struct route) routes;
    size_t queued_count;
    size_t delivered_count;
    size_t waiting_bytes;
    size_t hurry_until_count; /* lines before this one wait for no answer */
};

/* The next four need the lock. `text` starts with a run's id, or is NULL. */
static struct route *find_route(const struct log_router *router, const char *text)
{
    for (size_t i = 0; i < router->routes.count; i++) {
        if (text_starts_with(text, router->routes.items[i].run_id))
            return &router->routes.items[i];
    }
    return NULL;
}

/* The id of the innermost running script on a stack, or NULL. */
static const char *find_run(const struct log_router *router, const cJSON *stack)
{
    for (; stack; stack = json_get(stack, "parent")) {
        const cJSON *frames = json_get(stack, "callFrames");
        const cJSON *frame;
        cJSON_ArrayForEach (frame, frames) {
            const char *mark = strstr(json_string(frame, "url", ""), SCRIPT_URL_MARK);
            struct route *route = mark ? find_route(router, mark + strlen(SCRIPT_URL_MARK)) : NULL;
            if (route)
                return route->run_id;
        }
    }
    return NULL;
}

static bool has_runs(const struct log_router *router, const struct cdp_session *window)
{
    for (size_t i = 0; i < router->routes.count; i++) {
        if (text_equals(router->routes.items[i].window.id, window->id))
            return true;
    }
    return false;
}

static void deliver(const struct log_router *router, const char *run_id, const char *text)
{
    const struct route *route = find_route(router, run_id);
    log_queue_write(route ? route->log_queue : router->owner, LINE_FROM_PAGE, "%s", text);
}

static bool worth_waiting(struct log_router *router)
{
    pthread_mutex_lock(&router->lock);
    bool worth = router->routes.count && router->delivered_count >= router->hurry_until_count;
    pthread_mutex_unlock(&router->lock);
    return worth;
}

static size_t weight_of(const char *text)
{
    return strlen(text) + sizeof(struct line) + sizeof(struct cdp_session);
}

static void sort(void *context)
{
    struct log_router *router = context;
    for (struct line *line; (line = queue_pop(router->waiting, UNTIL_CLOSED));) {
        cJSON *answer = NULL;
        while (line->lookup && worth_waiting(router) &&
               !cdp_answered(line->lookup, wait_for(CHECK_PERIOD_US), NULL))
            continue;
        if (line->lookup)
            cdp_await(line->lookup, wait_for(0), &answer, NULL);
        pthread_mutex_lock(&router->lock);
        deliver(router, answer ? find_run(router, json_get(answer, "stackTrace")) : line->run_id,
                line->text);
        router->delivered_count++;
        router->waiting_bytes -= weight_of(line->text);
        pthread_cond_broadcast(&router->progressed);
        pthread_mutex_unlock(&router->lock);
        cJSON_Delete(answer);
        free(line->run_id);
        free(line->text);
        free(line);
    }
}

struct log_router *log_router_new(struct log_queue *owner)
{
    struct log_router *router = xalloc(sizeof *router);
    *router =
        (struct log_router){owner, queue_new(SIZE_MAX, free), .lock = PTHREAD_MUTEX_INITIALIZER,
                            .progressed = PTHREAD_COND_INITIALIZER};
    thread_start(&router->sorter, "tabcap-sort", sort, router);
    return router;
}

void log_router_write(struct log_router *router, const struct cdp_session *session,
                      const char *text, const cJSON *stack)
{
    pthread_mutex_lock(&router->lock);
    const char *run_id = find_run(router, stack);
    const char *rest =
        !run_id && has_runs(router, session) ? json_string(stack, "parentId.id", NULL) : NULL;
    /* Past the limit a line may be out of order or the owner's, but is not lost. */
    if ((!rest && !router->waiting_bytes) || router->waiting_bytes > MAX_WAITING_BYTES) {
        deliver(router, run_id, text);
    } else {
        struct line *line = xalloc(sizeof *line);
        *line = (struct line){xstrdup(text), run_id ? xstrdup(run_id) : NULL};
        if (rest)
            line->lookup =
                cdp_begin(session, "Debugger.getStackTrace", "{stackTraceId:{id:%s}}", rest);
        router->queued_count++;
        router->waiting_bytes += weight_of(text);
        queue_push_take(router->waiting, line, 0);
    }
    pthread_mutex_unlock(&router->lock);
}

/* Keeping asynchronous stacks slows a page, so it is done only while they tell runs apart. */
static void keep_async_stacks(const struct cdp_session *window, int depth)
{
    cdp_send(window, "Runtime.setAsyncCallStackDepth", "{maxDepth:%d}", depth);
}

void log_router_add(struct log_router *router, const char *run_id, const struct cdp_session *window,
                    struct log_queue *log_queue)
{
    if (log_queue == router->owner)
        return;
    pthread_mutex_lock(&router->lock);
    if (!has_runs(router, window))
        keep_async_stacks(window, ASYNC_DEPTH);
    VECTOR_PUSH(&router->routes, (struct route){xstrdup(run_id), *window, log_queue});
    pthread_mutex_unlock(&router->lock);
}

void log_router_remove(struct log_router *router, const char *run_id, struct wait wait)
{
    pthread_mutex_lock(&router->lock);
    size_t until_count = router->queued_count;
    while (router->delivered_count < until_count) {
        if (wait_on(wait, &router->progressed, &router->lock, NULL))
            continue;
        if (router->hurry_until_count < until_count)
            router->hurry_until_count = until_count;
        wait = UNTIL_CLOSED;
    }
    struct route *route = find_route(router, run_id);
    if (route) {
        struct cdp_session window = route->window;
        free(route->run_id);
        *route = router->routes.items[--router->routes.count];
        if (!has_runs(router, &window))
            keep_async_stacks(&window, 0);
    }
    pthread_mutex_unlock(&router->lock);
}

void log_router_free(struct log_router *router)
{
    queue_close(router->waiting);
    thread_join(&router->sorter);
    queue_free(router->waiting);
    free(router->routes.items);
    free(router);
}
