#include "capture/run/session.h"

#include <sys/param.h>

#include "capture/page/page.h"
#include "capture/run/session_capture.h"
#include "util/json_value.h"
#include "util/thread.h"

#define TIMEOUT_STEP_US (100 * MILLISECOND_US)
#define BUSY_US (500 * MILLISECOND_US)

enum state {
    STATE_STARTING,
    STATE_READY,
    STATE_CLOSING,
};

struct recording {
    struct option_values run;
    struct option_values shared;
    struct session_capture *capture;
    struct error failure; /* of its files, under the session's lock */
};

struct session {
    const struct page_options *options;
    const struct shared_options *shared;
    line_reader *read;
    void *read_context;
    struct log_queue *log_queue;
    struct thread reader;
    struct option_values run;        /* the defaults, and those of --keep-last */
    struct session_capture *capture; /* what `run` and `shared` ask for */
    struct page *page;
    bool crashed;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    enum state state;
    struct error end; /* what users of the page are told once it is closing */
    char *url;
    VECTOR(struct page_use *) uses;
    int64_t last_use_us;
    struct recording *recording;
};

static void read_log_queue(void *context)
{
    struct session *session = context;
    log_queue_read(session->log_queue, session->read, session->read_context);
}

struct session *session_new(const struct page_options *options, const struct shared_options *shared,
                            line_reader *read, void *read_context)
{
    struct session *session = xalloc(sizeof *session);
    *session = (struct session){options,
                                shared,
                                read,
                                read_context,
                                log_queue_new(),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    option_values_init(&session->run, &run_option_group);
    thread_start(&session->reader, "tabcap-logs", read_log_queue, session);
    return session;
}

void session_keep_last(struct session *session, const struct option_values *given)
{
    option_values_merge(&session->run, given);
}

static bool keeps_last(const struct session *session)
{
    return ((const struct run_options *)session->run.fields)->keep_last_us;
}

static bool load(struct session *session, struct wait wait, struct error *err)
{
    session->capture = session_capture_open(
        keeps_last(session) ? "the session's --keep-last, which \"evidence save\" saves"
                            : "the session",
        session->run.fields, session->shared, NULL, err);
    if (session->capture)
        session->page = page_open(session->options, session->log_queue, wait, err);
    return session->page &&
           session_capture_start(session->capture, session->page, true, wait, err) &&
           page_load(session->page, wait, err) &&
           session_capture_start(session->capture, session->page, false, wait, err);
}

bool session_start(struct session *session, const struct cancel *cancel, struct error *err)
{
    if (!load(session, (struct wait){clock_now_us() + session->shared->timeout_us, cancel}, err))
        return false;
    pthread_mutex_lock(&session->lock);
    session->state = STATE_READY;
    if (!session->options->attach)
        session->url = app_route_url(page_app(session->page), session->options->path);
    session->last_use_us = clock_now_us();
    pthread_cond_broadcast(&session->changed);
    pthread_mutex_unlock(&session->lock);
    return true;
}

static void check_recording(struct session *session)
{
    struct error err = {0};
    pthread_mutex_lock(&session->lock);
    struct recording *recording = session->recording;
    if (recording && !recording->failure.code && !session_capture_check(recording->capture, &err) &&
        err.code == ERROR_SYSTEM) {
        error_record(&recording->failure, err.code, 0,
                     "the recording has failed, so end it with \"record stop\": %s", err.message);
        session_pass_on(session, LINE_NOTE, recording->failure.message);
    }
    pthread_mutex_unlock(&session->lock);
}

bool session_check_recording(struct session *session, struct error *err)
{
    pthread_mutex_lock(&session->lock);
    bool ok = !session->recording || error_forward(err, &session->recording->failure);
    pthread_mutex_unlock(&session->lock);
    return ok;
}

bool session_check(struct session *session, struct error *err)
{
    struct app *app = page_app(session->page);
    struct cdp_session browser = cdp_session(page_cdp(session->page), "");
    struct cdp_session window = page_session(session->page);
    struct error crash = {0};
    bool crashed = !cdp_check(&window, &crash);
    if (!cdp_check(&browser, err) || !app_check(app, err))
        return false;
    if (crashed && !session->crashed)
        session_pass_on(session, LINE_NOTE, crash.message);
    session->crashed = crashed;
    check_recording(session);
    return true;
}

void session_describe(struct session *session, cJSON **object)
{
    static const char *const names[] = {"starting", "ready", "closing"};
    pthread_mutex_lock(&session->lock);
    const struct run_options *run = session->recording ? session->recording->run.fields : NULL;
    json_set(object, "state:%s,url:%s,runs:%zu,recording:%s", names[session->state], session->url,
             session->uses.count, run ? run->record : NULL);
    pthread_mutex_unlock(&session->lock);
    struct error failure = {0};
    if (!session_check_recording(session, &failure))
        json_set(object, "recordingError:%s", failure.message);
}

void session_pass_on(void *session, enum line_kind kind, const char *text)
{
    log_queue_write(((struct session *)session)->log_queue, kind, "%s", text);
}

int64_t session_idle_us(struct session *session)
{
    pthread_mutex_lock(&session->lock);
    int64_t idle_us = session->uses.count ? 0 : clock_now_us() - session->last_use_us;
    pthread_mutex_unlock(&session->lock);
    return idle_us;
}

/* Uses of the page */

bool session_enter(struct session *session, struct page_use *use, struct wait wait,
                   struct error *err)
{
    pthread_mutex_lock(&session->lock);
    while (session->state == STATE_STARTING &&
           wait_on(wait, &session->changed, &session->lock, err))
        continue;
    enum state state = session->state;
    if (state == STATE_READY) {
        *use = (struct page_use){
            session, session->page, {wait.deadline_us, &use->cancel}, {.parent = wait.cancel}};
        VECTOR_PUSH(&session->uses, use);
    } else if (state == STATE_CLOSING) {
        error_forward(err, &session->end);
    } else {
        error_context(err, "waiting for the page to load");
    }
    pthread_mutex_unlock(&session->lock);
    return state == STATE_READY;
}

void session_leave(struct page_use *use, struct error *err)
{
    struct session *session = use->session;
    pthread_mutex_lock(&session->lock);
    if (err->code == ERROR_CANCELLED && session->state == STATE_CLOSING)
        *err = session->end;
    for (size_t i = session->uses.count; i-- > 0;) {
        if (session->uses.items[i] == use)
            session->uses.items[i] = session->uses.items[--session->uses.count];
    }
    session->last_use_us = clock_now_us();
    pthread_cond_broadcast(&session->changed);
    pthread_mutex_unlock(&session->lock);
}

static const char *state_after_timeout(const struct page *page)
{
    struct cdp_session window = page_session(page);
    return cdp_ping(&window, wait_for(BUSY_US), NULL)
               ? "the page stays open as the script left it, with its input released; whatever the "
                 "script was awaiting may still go on"
               : "the page is busy with JavaScript that is not this script's, which was left to "
                 "run; if that never ends, close the page and open it again";
}

bool session_run(struct page_use *use, const struct run_request *request, struct run_result *result)
{
    /* In whole steps, so that a run that did not have to wait names the time that it was given. */
    struct shared_options shared = *request->shared;
    int64_t spent_us = shared.timeout_us - (use->wait.deadline_us - clock_now_us());
    shared.timeout_us -= MAX(spent_us, 0) / TIMEOUT_STEP_US * TIMEOUT_STEP_US;
    struct run_request own = *request;
    own.shared = &shared;
    own.progress.cancel = use->wait.cancel;
    if (run_in_page(use->page, &own, result))
        return true;
    if (result->error.code == ERROR_TIMEOUT)
        request->read(request->read_context, LINE_NOTE, state_after_timeout(use->page));
    return false;
}

/* Recording across uses */

static void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    session_capture_free(recording->capture);
    option_values_free(&recording->run);
    option_values_free(&recording->shared);
    free(recording);
}

static struct recording *swap_recording(struct session *session, struct recording *recording)
{
    pthread_mutex_lock(&session->lock);
    struct recording *before = session->recording;
    session->recording = recording;
    pthread_mutex_unlock(&session->lock);
    return before;
}

bool session_record_start_take(struct page_use *use, const char *path, struct option_values *run,
                               struct option_values *shared, struct error *err)
{
    struct recording *recording = xalloc(sizeof *recording);
    *recording = (struct recording){*run, *shared};
    *run = *shared = (struct option_values){0};
    char *name = xasprintf("the recording of %s", path);
    if (option_set(&recording->run, option_find(&run_option_group, "record"), path, "FILE", err))
        recording->capture =
            session_capture_open(name, recording->run.fields, recording->shared.fields, NULL, err);
    free(name);
    /* The recorder's lease lets only one get this far. */
    bool ok = recording->capture &&
              session_capture_start(recording->capture, use->page, false, use->wait, err);
    recording_free(ok ? swap_recording(use->session, recording) : recording);
    return ok;
}

bool session_record_stop(struct page_use *use, line_reader *read, void *read_context,
                         struct run_result *result)
{
    struct recording *recording = swap_recording(use->session, NULL);
    if (!recording)
        return error_set(&result->error, ERROR_USAGE, "no recording was started");
    session_capture_stop(recording->capture);
    session_capture_finish(recording->capture, read, read_context, result);
    recording_free(recording);
    return !result->error.code;
}

/* The last seconds */

bool session_save_evidence(struct page_use *use, const char *path,
                           const struct option_values *given, const struct shared_options *shared,
                           line_reader *read, void *read_context, struct run_result *result)
{
    struct session *session = use->session;
    struct error *err = &result->error;
    if (!keeps_last(session))
        return error_set(err, ERROR_USAGE,
                         "the session has kept nothing: open it with --keep-last, such as "
                         "--keep-last 60s");
    struct option_values run;
    option_values_init(&run, &run_option_group);
    option_values_merge(&run, &session->run);
    option_values_merge(&run, given);
    /* Its secret fields were neither watched nor covered, so no bundle of it can be called clean.
     */
    struct shared_options own = *shared;
    own.redact &= session->shared->redact;
    struct session_capture *capture = NULL;
    if (option_set(&run, option_find(&run_option_group, "evidence"), path, "PATH", err))
        capture = session_capture_open("evidence save", run.fields, &own, session->capture, err);
    if (capture && session_capture_start(capture, use->page, false, use->wait, err)) {
        session_capture_stop(capture);
        session_capture_finish(capture, read, read_context, result);
    }
    session_capture_free(capture);
    option_values_free(&run);
    return !err->code;
}

/* Closing */

static void end_uses(struct session *session, const struct error *cause)
{
    pthread_mutex_lock(&session->lock);
    if (!error_forward(&session->end, cause) && session->state == STATE_STARTING)
        error_context(&session->end, "the page did not open");
    error_set(&session->end, ERROR_CANCELLED, "interrupted: the page was closed");
    session->state = STATE_CLOSING;
    for (size_t i = 0; i < session->uses.count; i++)
        cancel_request(&session->uses.items[i]->cancel);
    pthread_cond_broadcast(&session->changed);
    while (session->uses.count)
        pthread_cond_wait(&session->changed, &session->lock);
    pthread_mutex_unlock(&session->lock);
}

bool session_close(struct session *session, struct run_result *result)
{
    end_uses(session, &result->error);
    struct recording *recording = swap_recording(session, NULL);
    struct session_capture *captures[] = {recording ? recording->capture : NULL, session->capture};
    /* An endless loop would keep every capture waiting. */
    if (session->page)
        page_interrupt(session->page);
    for (size_t i = 0; i < COUNT_OF(captures); i++)
        session_capture_stop(captures[i]);
    page_finish(session->page, &result->error);
    page_close(session->page);
    for (size_t i = 0; i < COUNT_OF(captures); i++)
        session_capture_finish(captures[i], session_pass_on, session, result);
    recording_free(recording);
    session_capture_free(session->capture);
    return !result->error.code;
}

void session_free(struct session *session)
{
    if (!session)
        return;
    log_queue_close(session->log_queue);
    thread_join(&session->reader);
    log_queue_free(session->log_queue);
    option_values_free(&session->run);
    free(session->uses.items);
    free(session->url);
    free(session);
}
