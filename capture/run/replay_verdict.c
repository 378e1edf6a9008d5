#include "capture/run/replay_verdict.h"

#include <string.h>

#include "capture/page/har_replay.h"
#include "capture/page/remote_value.h"
#include "capture/page/requests.h"
#include "capture/run/flow_run.h"
#include "capture/run/run.h"
#include "trace/har_summary.h"
#include "util/likeness.h"
#include "util/text.h"

#define MAX_FAULTS 1000
#define LONGEST_FAULT 500
/* A replay may run a little behind its recording. */
#define QUIET_US (700 * MILLISECOND_US)
#define LAST_WAIT_US (5 * SECOND_US)
#define POLL_US (20 * MILLISECOND_US)

enum fault_kind {
    FAULT_NONE,
    FAULT_REQUEST,
    FAULT_CONSOLE,
    FAULT_EXPECTATION,
    FAULT_UNCAUGHT,
};

struct replay_verdict {
    enum fault_kind kind; /* of the bug */
    struct string_list recorded;
    size_t expectation_step;
    struct page *page;

    pthread_mutex_t lock;
    char *repeated;    /* the first recorded fault that came again */
    char *new_error;   /* the first uncaught error that was not recorded */
    char *lacking;     /* the first request that mattered, and that the bundle lacks */
    size_t blind_step; /* the first one that may have hit something else */
    int64_t busy_at_us;
};

/* Its first line, less the origins of URLs, since the app may be served elsewhere now. */
static char *gist_of(const char *text)
{
    struct buffer gist = {0};
    for (const char *at = text; *at && *at != '\n' && gist.size < LONGEST_FAULT;) {
        if (text_starts_with(at, "http://") || text_starts_with(at, "https://")) {
            at = strstr(at, "//") + 2;
            at += strcspn(at, "/ \n'\"");
        } else {
            buffer_putc(&gist, *at++);
        }
    }
    char *copy = xstrdup(buffer_text(&gist));
    buffer_free(&gist);
    return copy;
}

static bool is_error_level(const char *level)
{
    return text_equals(level, "error") || text_equals(level, "assert");
}

/* NULL for a request that did not fail, or that nobody wanted. */
static char *describe_failure(const cJSON *request, const char *reason)
{
    const char *url = json_string(request, "url", "");
    const char *method = json_string(request, "method", "");
    double status = json_number(request, "status", 0);
    if (text_ends_with(url, "/favicon.ico"))
        return NULL;
    if (status >= 400)
        return xasprintf("%s %s gave %.0f", method, url, status);
    return har_broke_off(status, reason) && !text_equals(reason, "net::ERR_ABORTED")
               ? xasprintf("%s %s failed", method, url)
               : NULL;
}

/* What was recorded */

struct replay_verdict *replay_verdict_new(void)
{
    struct replay_verdict *verdict = xalloc(sizeof *verdict);
    pthread_mutex_init(&verdict->lock, NULL);
    return verdict;
}

static void add_recorded(struct replay_verdict *verdict, enum fault_kind kind, const char *text)
{
    struct string_list *recorded = &verdict->recorded;
    for (; kind > verdict->kind && recorded->count; recorded->count--)
        free(recorded->items[recorded->count - 1]);
    if (kind < verdict->kind || recorded->count == MAX_FAULTS)
        return;
    verdict->kind = kind;
    char *gist = gist_of(text);
    if (recorded->count && text_equals(gist, recorded->items[recorded->count - 1]))
        free(gist);
    else
        VECTOR_PUSH(recorded, gist);
}

void replay_verdict_add_row(struct replay_verdict *verdict, const cJSON *row)
{
    const char *kind = json_string(row, "kind", "");
    const char *text = json_string(row, "text", "");
    char *failure = text_equals(kind, "request")
                        ? describe_failure(row, json_string(row, "error", NULL))
                        : NULL;
    if (failure)
        add_recorded(verdict, FAULT_REQUEST, failure);
    else if (text_equals(kind, "console") && is_error_level(json_string(row, "level", "")))
        add_recorded(verdict, FAULT_CONSOLE, text);
    else if (text_equals(kind, "error") && !json_bool(row, "endedRun"))
        add_recorded(verdict, FAULT_UNCAUGHT, text);
    free(failure);
}

void replay_verdict_expect_failure(struct replay_verdict *verdict, size_t step)
{
    verdict->expectation_step = step;
    add_recorded(verdict, FAULT_EXPECTATION, "");
}

/* What happens now */

static void add_seen(struct replay_verdict *verdict, enum fault_kind kind, const char *text)
{
    char *gist = gist_of(text);
    bool is_repeated = false;
    for (size_t i = 0; kind == verdict->kind && !is_repeated && i < verdict->recorded.count; i++) {
        const char *recorded = verdict->recorded.items[i];
        is_repeated = likeness_of(recorded, strlen(recorded), gist, strlen(gist)) != UNLIKE;
    }
    pthread_mutex_lock(&verdict->lock);
    if (is_repeated && !verdict->repeated)
        xstrset(&verdict->repeated, gist);
    else if (!is_repeated && kind == FAULT_UNCAUGHT && !verdict->new_error)
        xstrset(&verdict->new_error, gist);
    pthread_mutex_unlock(&verdict->lock);
    free(gist);
}

static void on_exception(void *context, const struct cdp_event *event)
{
    struct buffer text = {0};
    remote_exception_append(&text, json_get(event->params, "exceptionDetails"));
    add_seen(context, FAULT_UNCAUGHT, buffer_text(&text));
    buffer_free(&text);
}

static void on_console(void *context, const struct cdp_event *event)
{
    if (!is_error_level(json_string(event->params, "type", "")))
        return;
    struct buffer text = {0};
    const cJSON *arguments = json_get(event->params, "args");
    const cJSON *argument;
    cJSON_ArrayForEach (argument, arguments) {
        buffer_puts(&text, argument == arguments->child ? "" : " ");
        remote_value_append(&text, argument);
    }
    add_seen(context, FAULT_CONSOLE, buffer_text(&text));
    buffer_free(&text);
}

static void on_request(void *context, const struct cdp_event *event)
{
    struct replay_verdict *verdict = context;
    char *failure = describe_failure(event->params, json_string(event->params, "failure", NULL));
    if (failure)
        add_seen(verdict, FAULT_REQUEST, failure);
    free(failure);
    pthread_mutex_lock(&verdict->lock);
    verdict->busy_at_us = page_clock_now_us(page_clock(verdict->page));
    pthread_mutex_unlock(&verdict->lock);
}

static void on_lack(void *context, const struct cdp_event *event)
{
    static const char *const vital[] = {"Document", "Script", "Fetch", "XHR", "Stream"};
    struct replay_verdict *verdict = context;
    pthread_mutex_lock(&verdict->lock);
    for (size_t i = 0; !verdict->lacking && i < COUNT_OF(vital); i++) {
        if (text_equals(json_string(event->params, "resource", ""), vital[i]))
            verdict->lacking = xasprintf("%s %s", json_string(event->params, "method", ""),
                                         json_string(event->params, "url", ""));
    }
    pthread_mutex_unlock(&verdict->lock);
}

static void on_blind_step(void *context, const struct cdp_event *event)
{
    struct replay_verdict *verdict = context;
    verdict->blind_step = verdict->blind_step ?: (size_t)json_number(event->params, "number", 0);
}

void replay_verdict_watch(struct replay_verdict *verdict, struct page *page)
{
    static const struct cdp_handler handlers[] = {
        {"Runtime.exceptionThrown", on_exception},
        {"Runtime.consoleAPICalled", on_console},
        {REQUEST_BEGAN, on_request},
        {REQUEST_ANSWERED, on_request},
        {REQUEST_ENDED, on_request},
        {HAR_LACKS_REQUEST, on_lack},
        {STEP_TAKEN_BLINDLY, on_blind_step},
        {0},
    };
    verdict->page = page;
    cdp_listen(page_cdp(page), NULL, handlers, verdict);
}

/* The verdict */

static void await_late_faults(struct replay_verdict *verdict, struct wait wait)
{
    struct page_clock *clock = page_clock(verdict->page);
    int64_t began_us = page_clock_now_us(clock);
    wait = page_clock_within(clock, wait, LAST_WAIT_US);
    for (bool waits = true; waits && page_clock_sleep(clock, POLL_US, wait, NULL);) {
        pthread_mutex_lock(&verdict->lock);
        int64_t since_us = verdict->busy_at_us > began_us ? verdict->busy_at_us : began_us;
        waits = !verdict->repeated && page_clock_now_us(clock) - since_us < QUIET_US;
        pthread_mutex_unlock(&verdict->lock);
    }
}

/* NULL if the replay kept to its way. A request that is lacking is the likely cause of the rest. */
static char *describe_straying(const struct replay_verdict *verdict,
                               const struct run_result *result)
{
    const char *step = result->error.code ? run_result_message(result) : NULL;
    if (verdict->lacking)
        return xasprintf("the bundle has no answer to %s%s%s", verdict->lacking,
                         step ? "\nand then: " : "", step ? step : "");
    if (verdict->new_error)
        return xasprintf("the page threw an error that the bundle does not have: %s%s%s",
                         verdict->new_error, step ? "\nand then: " : "", step ? step : "");
    if (verdict->blind_step && !step)
        return xasprintf("step %zu found its target by neither name nor selector",
                         verdict->blind_step);
    return step ? xstrdup(step) : NULL;
}

static void conclude(struct run_result *result, enum error_code code, char *message_taken)
{
    result->error = (struct error){0};
    error_record(&result->error, code, 0, "%s", message_taken);
    free(result->thrown);
    result->thrown = message_taken;
}

void replay_verdict_give(struct replay_verdict *verdict, size_t failed_step, struct wait wait,
                         struct run_result *result)
{
    if (!result->error.code)
        await_late_faults(verdict, wait);
    cdp_unlisten(page_cdp(verdict->page), verdict);
    /* Off its way, a page would fail any expectation. */
    if (!verdict->repeated && failed_step && failed_step == verdict->expectation_step &&
        result->error.code == ERROR_SCRIPT && !verdict->lacking && !verdict->new_error)
        verdict->repeated = gist_of(run_result_message(result));
    json_set(&result->members, "reproduced:%i,reproducedError:%s", verdict->repeated != NULL,
             verdict->repeated);
    if (!wait_check(wait, NULL) && result->error.code)
        return;
    char *straying = describe_straying(verdict, result);
    if (verdict->repeated)
        conclude(result, ERROR_CHECK, xasprintf("reproduced: %s", verdict->repeated));
    else if (straying)
        conclude(result, ERROR_BROWSER, xasprintf("the replay lost its way: %s", straying));
    else
        buffer_puts(&result->report, verdict->kind
                                         ? "not reproduced: the page ran clean\n"
                                         : "the page ran clean, as it did in the bundle\n");
    free(straying);
}

void replay_verdict_free(struct replay_verdict *verdict)
{
    if (!verdict)
        return;
    string_list_free(&verdict->recorded);
    free(verdict->repeated);
    free(verdict->new_error);
    free(verdict->lacking);
    free(verdict);
}
