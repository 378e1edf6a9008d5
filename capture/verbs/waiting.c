/* wait-for and expect: both look at the page until an expectation is met. They differ in how long
 * they wait, and in what it means to give up. */
#include <sys/param.h>

#include "capture/verbs/changes.h"
#include "capture/verbs/expectation.h"
#include "capture/verbs/verbs.h"
#include "util/json_write.h"

#define SHORTEST_PAUSE_US (5 * MILLISECOND_US)
#define LONGEST_PAUSE_US (40 * MILLISECOND_US)
/* A bare --timeout of wait-for is in milliseconds, and one this short was probably not meant so. */
#define MEANT_AS_SECONDS_US (300 * MILLISECOND_US)

/* Succeeds also if the expectation is not met in time, as `verdict` then says. */
static bool await_expectation(struct verb_call *call, int64_t limit_us, struct verdict *verdict,
                              struct error *err)
{
    struct page_clock *clock = page_clock(call->page);
    struct wait patience = page_clock_within(clock, call->wait, limit_us);
    int64_t wait_id = clock_now_us();
    int64_t start_us = page_clock_now_us(clock);
    bool last_look = false;
    while (expectation_look(call, call->options, last_look ? 0 : wait_id, verdict, err)) {
        if (verdict->met || verdict->final || last_look)
            return true;
        int64_t pause_us = MAX((page_clock_now_us(clock) - start_us) / 10, SHORTEST_PAUSE_US);
        last_look = !page_clock_sleep(clock, MIN(pause_us, LONGEST_PAUSE_US), patience, NULL);
        if (!wait_check(call->wait, err))
            break;
    }
    return false;
}

static bool time_out(int64_t limit_us, const char *found, struct error *err)
{
    double limit_ms = (double)limit_us / MILLISECOND_US;
    if (limit_us > MEANT_AS_SECONDS_US)
        return error_set(err, ERROR_TIMEOUT, "after %g ms: %s", limit_ms, found);
    return error_set(err, ERROR_TIMEOUT, "after %g ms (for seconds, write --timeout %gs): %s",
                     limit_ms, limit_ms, found);
}

static bool wait_or_sleep(struct verb_call *call, struct buffer *line, struct error *err)
{
    const struct expectation *expected = call->options;
    if (expectation_is_empty(expected)) {
        buffer_printf(line, "wait-for %g ms", (double)expected->timeout_us / MILLISECOND_US);
        return page_clock_sleep(page_clock(call->page), expected->timeout_us, call->wait, err);
    }
    int64_t limit_us = expected->timeout_us ? expected->timeout_us : VERB_USUAL_US;
    struct verdict verdict = {0};
    bool ok = await_expectation(call, limit_us, &verdict, err) &&
              (verdict.met || time_out(limit_us, buffer_text(&verdict.text), err));
    bool names_element = query_count(expected->target) && !expected->gone && !expected->url;
    buffer_printf(line, "wait-for%s %s", names_element ? "" : ":", buffer_text(&verdict.text));
    buffer_free(&verdict.text);
    return ok;
}

static void report(struct verb_call *call, const char *line)
{
    buffer_printf(&call->text, "%s\n", line);
    json_set(&call->result, "action:%s", line);
}

static bool run_wait_for(struct verb_call *call, struct error *err)
{
    const struct expectation *expected = call->options;
    if (expectation_is_empty(expected) && !expected->timeout_us)
        return error_set(err, ERROR_USAGE,
                         "give one of --ref, --selector and --text, or --url, --js or --idle, or "
                         "only a --timeout to sleep");
    if (!expectation_validate(expected, err))
        return false;
    /* In a chain, this wait stands in for the settling of the step before it. */
    struct changes *changes = call->is_step ? changes_mark(call, call->wait) : NULL;
    struct buffer line = {0};
    bool ok = wait_or_sleep(call, &line, err);
    if (ok)
        report(call, line.data);
    if (changes)
        changes_report(changes, ok ? line.data : "wait-for, in vain", SETTLE_BRIEFLY, call->wait,
                       &call->text, &call->result);
    changes_free(changes);
    buffer_free(&line);
    return ok;
}

static bool run_expect(struct verb_call *call, struct error *err)
{
    const struct expectation *expected = call->options;
    if (expectation_is_empty(expected))
        return error_set(err, ERROR_USAGE,
                         "say what to expect: a target such as --text, or --url, --js or "
                         "--no-errors");
    if (!expectation_validate(expected, err))
        return false;
    int64_t began_us = page_clock_now_us(page_clock(call->page));
    if (expected->no_errors)
        changes_settle(call);
    struct verdict verdict = {0};
    bool ok = await_expectation(call, expected->timeout_us, &verdict, err) &&
              (verdict.met ||
               error_set(err, ERROR_SCRIPT, "not as expected: %s", buffer_text(&verdict.text)));
    struct target window = verb_window(call);
    if (!ok && verdict.text.size && !verdict.met)
        cdp_emit(&window.session, EXPECTATION_UNMET, "{beganUs:%lld,options:{%p}}",
                 (long long)began_us, buffer_text(&call->given->as_json));
    char *line = xasprintf("expect: %s", buffer_text(&verdict.text));
    if (ok)
        report(call, line);
    free(line);
    buffer_free(&verdict.text);
    return ok;
}

static bool run_advance(struct verb_call *call, struct error *err)
{
    const int64_t *timeout_us = call->options;
    struct page_clock *clock = page_clock(call->page);
    int64_t start_us = page_clock_now_us(clock);
    int64_t duration_us;
    if (!option_read_time(call->operands.items[0], "TIME", &duration_us, err))
        return false;
    bool ok = page_clock_sleep(clock, duration_us, wait_within(call->wait, *timeout_us), err);
    double passed_ms = (double)(page_clock_now_us(clock) - start_us) / MILLISECOND_US;
    if (!ok)
        return error_context(err, "letting time pass, after %.0f ms of it", passed_ms);
    char *line = xasprintf("advance %.0f ms", passed_ms);
    report(call, line);
    free(line);
    struct buffer note = {0};
    json_set(&call->result, "advancedMs:%.3f", passed_ms);
    json_set_take(&call->result, "unfollowed", page_clock_unfollowed(clock, &note));
    if (note.size)
        buffer_printf(&call->text, "%s\n", note.data);
    buffer_free(&note);
    return true;
}

static const struct option_group advance_options = {
    .title = "Clock",
    .size = sizeof(int64_t),
    .rows = (const struct option[]){{"timeout", OPTION_SECONDS, 0, "SECONDS",
                                     "the most real time that it may take", "600"},
                                    {0}},
};

/* clang-format off */
#define AT(field) offsetof(struct expectation, field)
#define GROUP(...) \
    {"Expectation", (const struct option[]){__VA_ARGS__, {0}}, sizeof(struct expectation)}
#define COMMON_ROWS \
    {"ref", OPTION_TEXT, AT(target.ref), "REF", "the element with this ref, such as e8"}, \
    {"selector", OPTION_TEXT, AT(target.selector), "CSS", "the element that matches, in any frame"}, \
    {"text", OPTION_TEXT, AT(target.text), "TEXT", \
     "the element that shows this text; with --selector, inside that"}, \
    QUERY_FILTER_ROWS(AT(target)), \
    {"gone", OPTION_FLAG, AT(gone), .help = "the element is not visible"}, \
    {"url", OPTION_TEXT, AT(url), "PATTERN", "the page's URL has this in it, or fits this glob"}, \
    {"js", OPTION_TEXT, AT(js), "EXPRESSION", "this JavaScript is truthy"}

static const struct option_group wait_options = GROUP(
    COMMON_ROWS,
    {"idle", OPTION_FLAG, AT(idle), .help = "no request has been under way for half a second"},
    {"timeout", OPTION_MILLISECONDS, AT(timeout_us), "MS",
     "how long to wait at most (default 30s); alone, how long to sleep"});

static const struct option_group expect_options = GROUP(
    COMMON_ROWS,
    {"count", OPTION_TEXT, AT(count), "N", "this many visible elements match; also >=N or <=N"},
    {"value", OPTION_TEXT, AT(value), "TEXT", "the field holds just this, or the element shows it"},
    {"checked", OPTION_FLAG, AT(checked), .help = "the element is checked; --no-checked if not",
     .given_offset = AT(checked_given)},
    {"no-errors", OPTION_FLAG, AT(no_errors),
     .help = "the page has thrown and logged no error, and no request has failed"},
    {"timeout", OPTION_SECONDS, AT(timeout_us), "SECONDS", "how long to keep trying", "5"});
/* clang-format on */

const struct verb waiting_verbs[] = {
    {"wait-for", "", "wait for an element, a URL, an expression, an idle network or a time",
     &wait_options, run_wait_for},
    {"wait", "", "the same as \"wait-for\"", &wait_options, run_wait_for},
    {"expect", "", "fail unless the page comes to be as described", &expect_options, run_expect},
    {"advance", "TIME", "let this much of the page's time pass, such as 2s or 500ms",
     &advance_options, run_advance},
    {0},
};
