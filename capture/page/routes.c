#include "capture/page/routes.h"

#include "capture/app/app.h"
#include "capture/page/answer_queue.h"
#include "capture/page/cors.h"
#include "capture/page/routes_file.h"
#include "util/json_write.h"
#include "util/text.h"

struct routes {
    struct interceptor *interceptor;
    struct targets *targets;
    struct answer_queue *answers;
    pthread_mutex_t lock;
    struct route_list all;
};

/* Needs the lock. */
static struct route *find(const struct routes *routes, const char *method, const char *url)
{
    for (size_t i = routes->all.count; i-- > 0;) {
        if (route_is_for(routes->all.items[i], method, url))
            return routes->all.items[i];
    }
    return NULL;
}

static struct queued_answer answer_by(struct route *route, const struct paused_request *request)
{
    struct queued_answer answer = {.request = request->handle,
                                   .delay_us = route->delay_us,
                                   .failure = route->aborts ? "Failed" : NULL,
                                   .status = route->status,
                                   .from = RULE_ROUTES};
    route->hits++;
    if (route->status)
        route_write_headers(route, request, &answer.headers);
    if (route->status && !text_equals(request->method, "HEAD"))
        buffer_append(&answer.body, buffer_text(&route->body), route->body.size);
    if (!route->status && !route->aborts)
        json_write_tree(&answer.params, request->params);
    return answer;
}

/* The server that a route stands in for may not be there to allow the request. */
static bool take_preflight(struct routes *routes, const struct paused_request *request)
{
    pthread_mutex_lock(&routes->lock);
    const struct route *route = find(routes, cors_preflight_method(request), request->url);
    bool is_ours = route && (route->status || route->aborts);
    pthread_mutex_unlock(&routes->lock);
    if (is_ours) {
        request_mark_mocked(request, "route");
        cors_answer_preflight(request);
    }
    return is_ours;
}

static bool take_request(void *context, struct paused_request *request)
{
    struct routes *routes = context;
    if (app_url_is_ours(request->url))
        return false;
    if (cors_preflight_method(request))
        return take_preflight(routes, request);
    pthread_mutex_lock(&routes->lock);
    struct route *route = find(routes, request->method, request->url);
    struct queued_answer answer = route ? answer_by(route, request) : (struct queued_answer){0};
    pthread_mutex_unlock(&routes->lock);
    if (!route)
        return false;
    if (answer.status || answer.failure)
        request_mark_mocked(request, "route");
    answer_queue_add_take(routes->answers, answer);
    return true;
}

/* Needs the lock. */
static void set_patterns(const struct routes *routes)
{
    struct buffer patterns = {0};
    for (size_t i = 0; i < routes->all.count; i++)
        route_write_patterns(routes->all.items[i], &patterns);
    interceptor_set_patterns(routes->interceptor, RULE_ROUTES, buffer_text(&patterns));
    buffer_free(&patterns);
}

struct routes *routes_open(const char *path, struct error *err)
{
    struct routes *routes = xalloc(sizeof *routes);
    *routes = (struct routes){.answers = answer_queue_new(), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!path || routes_file_read(&routes->all, path, err))
        return routes;
    routes_close(routes);
    return NULL;
}

void routes_start(struct routes *routes, struct interceptor *interceptor, struct targets *targets)
{
    routes->interceptor = interceptor;
    routes->targets = targets;
    interceptor_add_rule(interceptor, RULE_ROUTES,
                         (struct interception_rule){take_request, routes});
    set_patterns(routes);
}

/* A renderer takes what it has in memory without a request. Switching the cache off empties it. */
static void empty_memory_caches(const struct routes *routes)
{
    size_t count;
    struct target *all = targets_list(routes->targets, &count);
    for (size_t i = 0; i < count; i++) {
        cdp_send(&all[i].session, "Network.setCacheDisabled", "{cacheDisabled:true}");
        cdp_send(&all[i].session, "Network.setCacheDisabled", "{cacheDisabled:false}");
    }
    free(all);
}

bool routes_add_take(struct routes *routes, struct route *route, struct wait wait,
                     struct error *err)
{
    empty_memory_caches(routes);
    pthread_mutex_lock(&routes->lock);
    VECTOR_PUSH(&routes->all, route);
    set_patterns(routes);
    pthread_mutex_unlock(&routes->lock);
    return interceptor_await(routes->interceptor, wait, err);
}

size_t routes_remove(struct routes *routes, const char *url)
{
    pthread_mutex_lock(&routes->lock);
    size_t kept = 0;
    for (size_t i = 0; i < routes->all.count; i++) {
        struct route *route = routes->all.items[i];
        if (url && !text_equals(route->url, url))
            routes->all.items[kept++] = route;
        else
            route_free(route);
    }
    size_t removed = routes->all.count - kept;
    routes->all.count = kept;
    set_patterns(routes);
    pthread_mutex_unlock(&routes->lock);
    return removed;
}

cJSON *routes_describe(struct routes *routes, struct buffer *text)
{
    cJSON *list = cJSON_CreateArray();
    pthread_mutex_lock(&routes->lock);
    for (size_t i = 0; i < routes->all.count; i++) {
        const struct route *route = routes->all.items[i];
        route_describe(route, text);
        buffer_printf(text, ": %llu hit%s\n", (unsigned long long)route->hits,
                      route->hits == 1 ? "" : "s");
        cJSON_AddItemToArray(list, route_value(route));
    }
    pthread_mutex_unlock(&routes->lock);
    return list;
}

void routes_close(struct routes *routes)
{
    if (!routes)
        return;
    answer_queue_free(routes->answers);
    for (size_t i = 0; i < routes->all.count; i++)
        route_free(routes->all.items[i]);
    free(routes->all.items);
    free(routes);
}
