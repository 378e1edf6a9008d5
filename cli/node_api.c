/* The engine of the npm package's Node API (capture/npm/engine.mjs), which starts one for each
 * server and page. Descriptor 3 carries requests and answers in the shape of the DevTools protocol,
 * and descriptor 4 the page's browser. It ends when either closes. */
#include <fcntl.h>

#include "capture/page/page.h"
#include "cli/parse.h"
#include "cli/session_dispatch.h"
#include "cli/session_protocol.h"
#include "util/json_write.h"
#include "util/queue.h"
#include "util/tempdir.h"
#include "util/text.h"
#include "util/thread.h"

#define CALLER_FD 3
#define BROWSER_FD 4
#define CHECK_PERIOD_US (100 * MILLISECOND_US)
#define FAREWELL_US (10 * SECOND_US)

struct engine {
    struct cdp_session caller;
    struct queue *requests;
    struct cancel closing;
    struct session *session;
    VECTOR(struct job *) jobs;

    pthread_mutex_t lock;
    int working;   /* jobs that are in the page */
    int answering; /* those of them that answer its dialogs */
};

/* A request of the session protocol, with a `ticket` that its lines and its result carry. It
 * may also have the page's `viewport`, and `dialogs` if they are ours to answer while it lasts. */
struct job {
    struct engine *engine;
    cJSON *request;
    double ticket;
    struct thread thread;
    struct cancel cancel;
    atomic_bool done;
};

static void say(struct engine *engine, double ticket, enum line_kind kind, const char *text)
{
    cdp_send(&engine->caller, "line", "{ticket:%f,text:%s,note:%i}", ticket, text,
             kind == LINE_NOTE);
}

static void on_page_line(void *engine, enum line_kind kind, const char *text)
{
    say(engine, 0, kind, text);
}

static void on_complaint(void *engine, const char *text)
{
    say(engine, 0, LINE_NOTE, text);
}

static void on_job_line(void *context, enum line_kind kind, const char *text)
{
    const struct job *job = context;
    say(job->engine, job->ticket, kind, text);
}

/* Between jobs the page is the caller's, who answers its dialogs and may resize it. */
static void take_over(void *context, struct page *page)
{
    const struct job *job = context;
    struct engine *engine = job->engine;
    int width = (int)json_number(job->request, "viewport.width", 0);
    int height = (int)json_number(job->request, "viewport.height", 0);
    pthread_mutex_lock(&engine->lock);
    if (engine->working++ == 0 && width > 0 && height > 0)
        page_set_size(page, (struct dimensions){width, height});
    if (json_bool(job->request, "dialogs") && engine->answering++ == 0)
        dialogs_set_attended(page_dialogs(page), false);
    pthread_mutex_unlock(&engine->lock);
}

static void hand_back(void *context, struct page *page)
{
    const struct job *job = context;
    struct engine *engine = job->engine;
    pthread_mutex_lock(&engine->lock);
    engine->working--;
    if (json_bool(job->request, "dialogs") && --engine->answering == 0)
        dialogs_set_attended(page_dialogs(page), true);
    pthread_mutex_unlock(&engine->lock);
}

static void work(void *context)
{
    struct job *job = context;
    struct run_result result = {0};
    const struct session_caller caller = {.context = job,
                                          .say = on_job_line,
                                          .take_over = take_over,
                                          .hand_back = hand_back,
                                          .gone = &job->cancel};
    session_dispatch(job->engine->session, job->request, &caller, &result);
    struct buffer outcome = {0};
    run_result_write(&outcome, &result, NULL);
    cdp_send(&job->engine->caller, "result", "{ticket:%f,outcome:%p}", job->ticket, outcome.data);
    buffer_free(&outcome);
    run_result_free(&result);
    atomic_store(&job->done, true);
}

/* A request with a running job's ticket cancels that job. */
static void take_request(struct engine *engine, cJSON *request)
{
    double ticket = json_number(request, "ticket", 0);
    for (size_t i = 0; i < engine->jobs.count; i++) {
        if (engine->jobs.items[i]->ticket == ticket)
            cancel_request(&engine->jobs.items[i]->cancel);
    }
    if (!json_get(request, "command")) {
        cJSON_Delete(request);
        return;
    }
    struct job *job = xalloc(sizeof *job);
    *job = (struct job){engine, request, ticket};
    VECTOR_PUSH(&engine->jobs, job);
    thread_start(&job->thread, "tabcap-job", work, job);
}

static void dismiss_jobs(struct engine *engine, bool all)
{
    for (size_t i = engine->jobs.count; i-- > 0;) {
        struct job *job = engine->jobs.items[i];
        if (!all && !atomic_load(&job->done))
            continue;
        thread_join(&job->thread);
        cJSON_Delete(job->request);
        free(job);
        engine->jobs.items[i] = engine->jobs.items[--engine->jobs.count];
    }
}

static bool is_wanted(struct engine *engine)
{
    return !cancel_requested(&engine->closing) && cdp_check(&engine->caller, NULL);
}

static bool serve_page(struct engine *engine, const struct page_options *options,
                       const struct shared_options *shared, struct error *err)
{
    struct run_result outcome = {0};
    engine->session = session_new(options, shared, on_page_line, engine);
    bool started = session_start(engine->session, &engine->closing, &outcome.error);
    if (started)
        cdp_send(&engine->caller, "ready", "{}");
    while (started && is_wanted(engine) && session_check(engine->session, &outcome.error)) {
        struct wait wait = {clock_now_us() + CHECK_PERIOD_US, &engine->closing};
        cJSON *request = queue_pop(engine->requests, wait);
        if (request)
            take_request(engine, request);
        dismiss_jobs(engine, false);
    }
    session_close(engine->session, &outcome);
    dismiss_jobs(engine, true);
    free(engine->jobs.items);
    session_free(engine->session);
    error_forward(err, &outcome.error);
    run_result_free(&outcome);
    return !err->code;
}

static bool serve_app(struct engine *engine, const struct page_options *options,
                      const struct shared_options *shared, struct error *err)
{
    struct tempdir folder = {0};
    struct wait wait = {clock_now_us() + shared->timeout_us, &engine->closing};
    struct app *app =
        tempdir_create(&folder, err)
            ? app_start(options, folder.path, (struct app_listener){on_complaint, engine}, err)
            : NULL;
    bool ok = app && app_await(app, wait, err);
    if (ok)
        cdp_send(&engine->caller, "ready", "{url:%s}", app->url);
    while (ok && is_wanted(engine)) {
        wait_sleep((struct wait){INT64_MAX, &engine->closing}, CHECK_PERIOD_US, NULL);
        ok = app_check(app, err);
    }
    app_free(app);
    tempdir_remove(&folder);
    return ok;
}

static void discard_request(void *request)
{
    cJSON_Delete(request);
}

static void on_request(void *engine, const struct cdp_event *event)
{
    queue_push_take(((struct engine *)engine)->requests, cJSON_Duplicate(event->params, true), 0);
}

static void on_close(void *engine, const struct cdp_event *event)
{
    (void)event;
    cancel_request(&((struct engine *)engine)->closing);
}

/* The caller's answer names the `tab` to work in, if there is more to do than serve the app, and
 * says whether that is `blank`. */
static bool serve(struct engine *engine, const struct invocation *call, struct error *err)
{
    struct page_options options =
        *(const struct page_options *)invocation_options(call, &page_option_group);
    const struct shared_options *shared = invocation_options(call, &shared_option_group);
    cJSON *task;
    if (!cdp_call(&engine->caller,
                  (struct wait){clock_now_us() + shared->timeout_us, &engine->closing}, &task, err,
                  "begin", "{schemaVersion:%d,version:%s}", PROTOCOL_VERSION, TABCAP_VERSION))
        return false;
    struct external_tab external_tab = {BROWSER_FD, json_string(task, "tab", NULL),
                                        json_bool(task, "blank"), engine->caller.cdp};
    options.external_tab = &external_tab;
    options.attach = (char *)external_tab.tab_id;
    bool ok = (external_tab.tab_id ? serve_page : serve_app)(engine, &options, shared, err);
    cJSON_Delete(task);
    return ok;
}

static bool run_engine(const struct invocation *call, struct error *err)
{
    static const struct cdp_handler handlers[] = {
        {"request", on_request}, {"close", on_close}, {0}};
    if (fcntl(CALLER_FD, F_SETFD, FD_CLOEXEC) != 0 || fcntl(BROWSER_FD, F_SETFD, FD_CLOEXEC) != 0)
        return error_set(err, ERROR_USAGE,
                         "this command is for the npm package to start: import \"tabcap/cli\"");
    struct transport *pipe = pipe_transport_new_take(CALLER_FD, err);
    if (!pipe)
        return false;
    struct engine engine = {cdp_session(cdp_new_take(pipe, "the Node program"), ""),
                            queue_new(SIZE_MAX, discard_request),
                            {.parent = call->progress.cancel},
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    cdp_listen(engine.caller.cdp, NULL, handlers, &engine);
    bool ok = serve(&engine, call, err);
    /* The answer shows that all our lines have arrived. */
    cdp_call(&engine.caller, wait_for(FAREWELL_US), NULL, NULL, "end", "{}");
    cdp_free(engine.caller.cdp);
    queue_free(engine.requests);
    return ok;
}

const struct command node_api_commands[] = {
    {"node-api",
     "",
     0,
     0,
     "serve the npm package's Node API, which starts this itself",
     run_engine,
     {&page_option_group, &shared_option_group, &json_options}},
    {0},
};
