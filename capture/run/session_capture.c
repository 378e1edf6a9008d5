#include "capture/run/session_capture.h"

#include "capture/run/captures.h"

struct session_capture {
    char *name;
    struct log_queue *notes;
    struct captures *captures;
    struct page *page; /* from start to stop */
};

struct session_capture *session_capture_open(const char *name, const struct run_options *run,
                                             const struct shared_options *shared,
                                             const struct session_capture *keeper,
                                             struct error *err)
{
    struct session_capture *capture = xalloc(sizeof *capture);
    *capture = (struct session_capture){xstrdup(name), log_queue_new()};
    capture->captures = captures_open(
        &(struct capture){run, shared, capture->notes, .is_of_session = !run->record && !keeper,
                          .rolling = keeper ? captures_rolling(keeper->captures) : NULL},
        err);
    if (capture->captures)
        return capture;
    session_capture_free(capture);
    return NULL;
}

bool session_capture_start(struct session_capture *capture, struct page *page, bool loading,
                           struct wait wait, struct error *err)
{
    capture->page = page;
    return captures_start(capture->captures, page, capture->name, loading, wait, err);
}

bool session_capture_check(const struct session_capture *capture, struct error *err)
{
    return captures_check(capture->captures, err);
}

void session_capture_stop(struct session_capture *capture)
{
    if (!capture || !capture->page)
        return;
    struct page_clock *clock = page_clock(capture->page);
    page_clock_enter(clock, wait_for(PAGE_PATIENCE_US));
    captures_await_last_paint(capture->captures);
    captures_collect(capture->captures, page_clock_now_us(clock));
    page_clock_leave(clock);
    leases_release_all(page_leases(capture->page), capture->name);
    capture->page = NULL;
}

void session_capture_finish(struct session_capture *capture, line_reader *read, void *read_context,
                            struct run_result *result)
{
    if (!capture)
        return;
    captures_finish(capture->captures, &result->artifacts, &result->error);
    log_queue_close(capture->notes);
    log_queue_read(capture->notes, read, read_context);
}

void session_capture_free(struct session_capture *capture)
{
    if (!capture)
        return;
    session_capture_stop(capture);
    captures_free(capture->captures);
    log_queue_free(capture->notes);
    free(capture->name);
    free(capture);
}
