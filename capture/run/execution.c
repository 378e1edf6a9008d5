#include "capture/run/execution.h"

#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "capture/page/remote_value.h"
#include "capture/page/stack.h"
#include "capture/run/calls.h"
#include "capture/run/captures.h"
#include "capture/run/flow_run.h"
#include "capture/run/page_api.h"
#include "capture/sources/live_maps.h"
#include "util/embed.h"
#include "util/text.h"

EMBED(gamepad_source, "capture/input/gamepad.js");
EMBED(runtime_source, "capture/run/runtime.js");

#define CHECK_PERIOD_US (200 * MILLISECOND_US)
#define EXECUTE                                                                                 \
    "function (run, url, standIn) { return globalThis[Symbol.for('tabcap')].execute(run, url, " \
    "standIn); }"

/* The document that the script runs in. */
struct document {
    struct target window;
    const char *group; /* of our handles to the page's objects */
    cJSON *location;   /* a handle, through which functions are called */
    char *origin;
    atomic_bool gone;
};

static void on_document_gone(void *document, const struct cdp_event *event)
{
    (void)event;
    ((struct document *)document)->gone = true;
}

/* The call that a navigation cuts off may fail before the event comes, but a later one answers only
 * after it. */
static bool has_navigated(const struct document *document, struct wait wait)
{
    cdp_ping(&document->window.session, wait_within(wait, PAGE_PATIENCE_US), NULL);
    return document->gone;
}

bool execution_prepare(struct execution *execution, struct wait wait, struct error *err)
{
    if (execution->flow)
        return flow_prepare(execution, wait, err);
    if (*execution->id)
        return true;
    uint64_t tag = 0;
    if (getentropy(&tag, sizeof tag) != 0)
        abort();
    snprintf(execution->id, sizeof execution->id, "%012llx", (unsigned long long)tag >> 16);
    struct app *app = page_app(execution->page);
    return app_publish(app, execution->id, execution->script, wait, &execution->compiled_path, err);
}

static bool open_document(struct document *document, struct wait wait, struct error *err)
{
    const struct cdp_session *session = &document->window.session;
    cdp_send(session, "Runtime.addBinding", "{name:%s}", CALLS_BINDING);
    cdp_send(session, "Runtime.evaluate", "{expression:%s}", page_api_source);
    cdp_send(session, "Runtime.evaluate", "{expression:%s}", gamepad_source);
    cdp_send(session, "Runtime.evaluate", "{expression:%s}", runtime_source);
    struct cdp_request *origin =
        cdp_begin(session, "Runtime.evaluate", "{expression:'location.origin'}");
    cJSON *result = NULL;
    bool ok = cdp_call(session, wait, &document->location, err, "Runtime.evaluate",
                       "{expression:'location',objectGroup:%s}", document->group);
    ok = cdp_await(origin, wait, &result, err) && ok;
    const char *text = json_string(result, "result.value", "");
    document->origin = xstrdup(text_starts_with(text, "http") ? text : "");
    cJSON_Delete(result);
    return ok;
}

/* Gives the protocol's result, which may hold an exception. */
static bool execute(struct execution *execution, const struct document *document, const char *url,
                    const char *stand_in_id, struct wait wait, cJSON **result, struct error *err)
{
    struct cdp_request *request =
        cdp_begin(&document->window.session, "Runtime.callFunctionOn",
                  "{objectId:%s,functionDeclaration:%s,awaitPromise:true,objectGroup:%s,"
                  "arguments:[{value:%s},{value:%s},{%s:%s}]}",
                  json_string(document->location, "result.objectId", ""), EXECUTE, document->group,
                  execution->id, url, stand_in_id ? "objectId" : "value", stand_in_id);
    while (!page_clock_answered(page_clock(execution->page), request,
                                wait_within(wait, CHECK_PERIOD_US), NULL)) {
        if (!wait_check(wait, err) || !captures_check(execution->captures, err)) {
            cdp_abandon(request);
            return false;
        }
    }
    struct error failure = {0};
    if (cdp_await(request, wait, result, &failure))
        return true;
    execution->navigated = has_navigated(document, wait);
    if (execution->navigated)
        return error_set(err, ERROR_SCRIPT,
                         "the page navigated while the script was running, and a script is never "
                         "started again; to go on across pages, use a flow, which is a .json file "
                         "of steps such as "
                         "[{\"type\": \"click\", \"text\": \"Next\"}, {\"type\": \"run\", "
                         "\"script\": \"check.js\"}]");
    return error_forward(err, &failure);
}

static bool execute_stand_in(struct execution *execution, const struct document *document,
                             const struct plain_script *script, struct wait wait, cJSON **result,
                             struct error *err)
{
    if (!cdp_call(&document->window.session, wait, result, err, "Runtime.evaluate",
                  "{expression:%s,objectGroup:%s}", script->as_function, document->group))
        return false;
    if (json_get(*result, "exceptionDetails"))
        return true;
    cJSON *function = *result;
    *result = NULL;
    bool ok = execute(execution, document, script->url,
                      json_string(function, "result.objectId", ""), wait, result, err);
    cJSON_Delete(function);
    return ok;
}

/* A syntax error has no stack. V8 knows its line but does not name the file, so the script is
 * compiled once more to see whether it is the one. */
static char *place_syntax_error(const struct cdp_session *session,
                                const struct plain_script *script, const cJSON *exception,
                                struct wait wait)
{
    const char *text = json_string(exception, "description", "");
    if (!text_starts_with(text, "SyntaxError") || strstr(text, "\n    at "))
        return NULL;
    cJSON *details, *compiled;
    cdp_call(session, wait, &details, NULL, "Runtime.getExceptionDetails", "{errorObjectId:%s}",
             json_string(exception, "objectId", ""));
    cdp_call(session, wait, &compiled, NULL, "Runtime.compileScript",
             "{expression:%s,sourceURL:'',persistScript:false}", script->as_function);
    char *place = xasprintf("\n    at %s:%.0f:%.0f\n(outside a Vite project a script is plain "
                            "JavaScript: no TypeScript or JSX)",
                            json_get(compiled, "exceptionDetails") ? script->url
                                                                   : "<a module that it imports>",
                            json_number(details, "exceptionDetails.lineNumber", 0) + 1,
                            json_number(details, "exceptionDetails.columnNumber", 0) + 1);
    cJSON_Delete(compiled);
    cJSON_Delete(details);
    return place;
}

static bool execute_plain(struct execution *execution, const struct document *document,
                          struct wait wait, cJSON **result, struct error *err)
{
    struct plain_modules *modules = page_modules(execution->page);
    struct plain_script script = {0};
    bool ok = plain_modules_publish(modules, document->origin, execution->id, execution->script,
                                    wait, &script, err) &&
              execute(execution, document, script.url, NULL, wait, result, err);
    /* A script that the page never fetched has not run, so this is no second time. */
    if (ok && !plain_modules_was_served(modules, execution->id)) {
        cJSON_Delete(*result);
        ok = execute_stand_in(execution, document, &script, wait, result, err);
    }
    execution->syntax_place = place_syntax_error(
        &document->window.session, &script, json_get(*result, "exceptionDetails.exception"), wait);
    free(script.url);
    free(script.as_function);
    return ok;
}

static bool execute_compiled(struct execution *execution, const struct document *document,
                             struct wait wait, cJSON **result, struct error *err)
{
    char *url = xasprintf("%s%s", document->origin, execution->compiled_path);
    bool ok = execute(execution, document, url, NULL, wait, result, err);
    free(url);
    return ok;
}

static bool report_throw(struct execution *execution, const struct target *window,
                         const cJSON *details, struct error *err)
{
    struct buffer trace = {0};
    struct buffer mapped = {0};
    remote_exception_append(&trace, details);
    if (execution->syntax_place)
        buffer_puts(&trace, execution->syntax_place);
    char *text = buffer_release(&trace);
    struct script_maps *maps = live_maps_collect(execution->page, window, stack_mentions, text,
                                                 wait_for(PAGE_PATIENCE_US));
    stack_append_mapped(&mapped, text, maps, execution->script->name);
    execution->thrown = buffer_release(&mapped);
    script_maps_free(maps);
    free(text);
    return error_set(err, ERROR_SCRIPT, "%s", execution->thrown);
}

bool execution_run(struct execution *execution, struct wait wait, struct error *err)
{
    if (execution->flow)
        return flow_run(execution, wait, err);
    if (!execution_prepare(execution, wait, err))
        return false;
    static const struct cdp_handler handlers[] = {
        {"Runtime.executionContextsCleared", on_document_gone},
        {0},
    };
    struct page *page = execution->page;
    struct document document = {targets_window(page_targets(page)), execution->id};
    const struct cdp_session *session = &document.window.session;
    execution->window = document.window;
    if (execution->shares_page)
        endless_loops_watch(page_loops(page), &document.window, wait);
    cdp_listen(page_cdp(page), session->id, handlers, &document);
    log_router_add(logs_router(page_logs(page)), execution->id, session, execution->log_queue);
    struct calls *calls = calls_start(page, session, execution->id, execution->holder, wait);

    cJSON *result = NULL;
    bool ok = open_document(&document, wait, err) &&
              (execution->compiled_path ? execute_compiled : execute_plain)(execution, &document,
                                                                            wait, &result, err);
    cdp_unlisten(page_cdp(page), &document);
    calls_end(calls);
    const cJSON *details = json_get(result, "exceptionDetails");
    if (details)
        ok = report_throw(execution, &document.window, details, err);

    log_router_remove(logs_router(page_logs(page)), execution->id,
                      wait_within(wait, PAGE_PATIENCE_US));
    cdp_send(session, "Runtime.releaseObjectGroup", "{objectGroup:%s}", document.group);
    cJSON_Delete(result);
    cJSON_Delete(document.location);
    free(document.origin);
    return ok;
}

bool execution_interrupt(const struct execution *execution)
{
    if (!execution->shares_page)
        return page_interrupt(execution->page);
    if (execution->latest_script)
        return execution_interrupt(execution->latest_script);
    char *mark = xasprintf(SCRIPT_URL_MARK "%s", execution->id);
    bool stopped = execution->window.session.cdp &&
                   endless_loops_stop(page_loops(execution->page), &execution->window, mark);
    free(mark);
    return stopped;
}

void execution_free(struct execution *execution)
{
    struct app *app = page_app(execution->page);
    for (size_t i = 0; i < execution->scripts.count; i++)
        execution_free(&execution->scripts.items[i]);
    free(execution->scripts.items);
    if (*execution->id)
        app_withdraw(app, execution->id);
    plain_modules_withdraw(page_modules(execution->page), execution->id);
    free(execution->compiled_path);
    free(execution->syntax_place);
    free(execution->thrown);
}
