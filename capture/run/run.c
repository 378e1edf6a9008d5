#include "capture/run/run.h"

#include <string.h>

#include "capture/run/captures.h"
#include "capture/run/clock_report.h"
#include "capture/run/flow.h"
#include "capture/run/leak_hunt.h"
#include "capture/run/replay_verdict.h"
#include "util/pipes.h"
#include "util/text.h"

#define CHECK_PERIOD_US (100 * MILLISECOND_US)
/* A time that never comes, and that sums do not overflow. */
#define ENDLESS_US (INT64_MAX / 2)
#define NAME_LENGTH 40

struct run {
    const struct run_request *request;
    struct run_result *result;
    const struct page_options *page_options; /* NULL if the page is open already */
    struct page *page;
    struct log_queue *log_queue;
    struct captures *captures;
    struct wait wait;
    char *name;
    struct flow flow;
    struct page_options adapted; /* to a flow */
};

static char *name_run(const struct user_script *script)
{
    if (!script)
        return xstrdup("a run with no script");
    if (script->path)
        return xasprintf("the run of %s", script->name);
    const char *code = script->code + strspn(script->code, " \t\r\n");
    size_t length = strcspn(code, "\r\n");
    return xasprintf("the run of \"%.*s%s\"", (int)text_cut(code, length, NAME_LENGTH), code,
                     length > NAME_LENGTH || code[length] ? "…" : "");
}

static bool load(struct run *run, struct execution *execution, struct error *err)
{
    return (!execution->script || execution_prepare(execution, run->wait, err)) &&
           captures_start(run->captures, run->page, run->name, true, run->wait, err) &&
           page_load(run->page, run->wait, err);
}

/* --timeout is for the script, so it does not cut a duration short. */
static bool last_until(struct run *run, int64_t end_us, struct error *err)
{
    /* This gives a limit only to a virtual clock that stands still. */
    struct wait wait = page_clock_within(page_clock(run->page),
                                         (struct wait){INT64_MAX, run->wait.cancel}, INT64_MAX / 2);
    while (!page_clock_sleep_until(page_clock(run->page), end_us,
                                   wait_within(wait, CHECK_PERIOD_US), NULL)) {
        if (!wait_check(wait, err))
            return err->code == ERROR_TIMEOUT &&
                   error_context(err, "waiting for the page to finish a frame");
        if (!captures_check(run->captures, err))
            return false;
    }
    return true;
}

/* With no script, a window that shows is a person's. */
static bool watch_until(struct run *run, int64_t end_us, struct error *err)
{
    const struct page_options *options = run->page_options;
    bool attended = !run->request->script && options && (options->headed || options->attach);
    if (attended)
        dialogs_set_attended(page_dialogs(run->page), true);
    bool ok = last_until(run, end_us, err);
    if (attended)
        dialogs_set_attended(page_dialogs(run->page), false);
    return ok;
}

/* Returns the time at which the run ends. */
static int64_t perform(struct run *run, struct execution *execution, struct error *err)
{
    struct page_clock *clock = page_clock(run->page);
    if ((run->page_options && !load(run, execution, err)) ||
        !captures_start(run->captures, run->page, run->name, false, run->wait, err))
        return page_clock_now_us(clock);
    bool ok = !execution->script || execution_run(execution, run->wait, err);
    if (ok && execution->script && run->request->options->find_leaks)
        ok = leak_hunt(execution, run->request, run->wait, run->result);
    if (err->code == ERROR_TIMEOUT)
        error_context(err, "running the script for %g s",
                      (double)run->request->shared->timeout_us / SECOND_US);
    const struct run_options *options = run->request->options;
    bool is_endless = options->keep_last_us && !options->duration_us && !execution->script;
    if (is_endless)
        log_queue_write(run->log_queue, LINE_NOTE, "keeping the last %g s; Ctrl-C saves them",
                        (double)options->keep_last_us / SECOND_US);
    int64_t end_us =
        is_endless ? ENDLESS_US : captures_start_us(run->captures) + options->duration_us;
    if ((ok || execution->navigated) && page_clock_now_us(clock) < end_us)
        return watch_until(run, end_us, err) ? end_us : page_clock_now_us(clock);
    if (ok || err->code == ERROR_SCRIPT)
        captures_await_last_paint(run->captures);
    return page_clock_now_us(clock);
}

static void use_page(struct run *run, struct error *err)
{
    struct execution execution = {
        .page = run->page,
        .script = run->request->script,
        .holder = run->name,
        .log_queue = run->log_queue,
        .captures = run->captures,
        .shares_page = !run->page_options || run->page_options->attach,
        .flow = run->flow.written_count ? &run->flow : NULL,
    };
    struct page_clock *clock = page_clock(run->page);
    page_clock_enter(clock, run->wait);
    page_clock_set_rate(clock, run->request->options->record_fps);
    struct clock_report *report =
        clock_report_start(run->page, run->request->options, run->log_queue);
    struct replay_verdict *verdict = run->request->verdict;
    if (verdict)
        replay_verdict_watch(verdict, run->page);
    int64_t end_us = perform(run, &execution, err);
    /* An endless loop would keep every capture waiting. */
    if ((err->code == ERROR_TIMEOUT || err->code == ERROR_CANCELLED) &&
        execution_interrupt(&execution))
        log_queue_write(
            run->log_queue, LINE_NOTE,
            "the page did not answer, so the JavaScript that it was running was stopped");
    if (execution.thrown)
        xstrset(&run->result->thrown, execution.thrown);
    if (verdict) {
        replay_verdict_give(verdict, execution.failed_step, run->wait, run->result);
        end_us = page_clock_now_us(clock);
    }
    captures_collect(run->captures, end_us);
    clock_report_end(report, &run->result->members);
    page_clock_set_rate(clock, PAGE_CLOCK_USUAL_FPS);
    page_clock_leave(clock);
    leases_release_all(page_leases(run->page), run->name);
    execution_free(&execution);
}

static bool read_flow(struct run *run, struct error *err)
{
    const struct user_script *script = run->request->script;
    if (!script || !flow_is_one(script))
        return true;
    const struct page_options *given = run->page_options;
    if (!given)
        return flow_read(&run->flow, script, page_options(run->page), NULL, err);
    run->adapted = *given;
    run->page_options = &run->adapted;
    return flow_read(&run->flow, script, given, &run->adapted, err);
}

static void work(void *context)
{
    struct run *run = context;
    const struct run_request *request = run->request;
    struct error *err = &run->result->error;
    if (request->options->keep_last_us && !request->options->evidence)
        error_set(err, ERROR_USAGE, "--keep-last needs --evidence, which says where to save it");
    if (err->code || !read_flow(run, err))
        return;
    struct capture capture = {request->options,    request->shared,   run->log_queue,
                              request->progress,   run->page_options, request->script,
                              &run->result->thrown};
    pipes_set_timeout(request->shared->timeout_us);
    run->captures = captures_open(&capture, err);
    if (!run->captures)
        return;
    if (run->page_options)
        run->page = page_open(run->page_options, run->log_queue, run->wait, err);
    if (run->page)
        use_page(run, err);
    /* Before the files are finished, so that a busy page takes no time from the encoder. */
    if (run->page_options) {
        page_finish(run->page, err);
        page_close(run->page);
    }
    captures_finish(run->captures, &run->result->artifacts, err);
    captures_free(run->captures);
}

static bool conduct(struct run *run)
{
    const struct run_request *request = run->request;
    run->wait =
        (struct wait){clock_now_us() + request->shared->timeout_us, request->progress.cancel};
    run->log_queue = log_queue_new();
    run->name = name_run(request->script);
    log_queue_read_during(run->log_queue, work, run, request->read, request->read_context);
    flow_free(&run->flow);
    free(run->name);
    log_queue_free(run->log_queue);
    if (!run->result->artifacts)
        run->result->artifacts = cJSON_CreateObject();
    return run->result->error.code == ERROR_NONE;
}

bool run_once(const struct page_options *options, const struct run_request *request,
              struct run_result *result)
{
    return conduct(&(struct run){request, result, options});
}

bool run_in_page(struct page *page, const struct run_request *request, struct run_result *result)
{
    return conduct(&(struct run){request, result, .page = page});
}

const char *run_result_message(const struct run_result *result)
{
    return result->thrown ? result->thrown : result->error.message;
}

void run_result_write(struct buffer *out, const struct run_result *result, const char *logs)
{
    enum error_code code = result->error.code;
    cJSON *object = json_make("{schemaVersion:1,ok:%i}", !code);
    if (logs)
        json_set_verbatim(&object, "logs", logs);
    json_set(&object, "error:%s,errorKind:%s", code ? run_result_message(result) : NULL,
             code ? error_name(code) : NULL);
    if (result->artifacts)
        cJSON_AddItemReferenceToObject(object, "artifacts", result->artifacts);
    else if (logs)
        json_set(&object, "artifacts:{}");
    json_merge_take(&object, cJSON_Duplicate(result->members, true));
    json_write_tree(out, object);
    cJSON_Delete(object);
}

void run_result_free(struct run_result *result)
{
    free(result->thrown);
    cJSON_Delete(result->artifacts);
    buffer_free(&result->report);
    cJSON_Delete(result->members);
}
