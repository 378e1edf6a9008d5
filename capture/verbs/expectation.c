#include "capture/verbs/expectation.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

#include "capture/page/inspector.h"
#include "capture/redact/redactor.h"
#include "capture/verbs/element.h"
#include "capture/verbs/reader_verbs.h"
#include "util/json_write.h"
#include "util/text.h"
#include "util/url.h"

#define IDLE_MS 500
#define EVALUATION_US (2 * SECOND_US)
#define MAX_QUOTED 200
#define MAX_LISTED 5

/* One part of an expectation being looked at. */
struct look {
    const struct verb_call *call;
    const struct expectation *expected;
    int64_t wait_id;
    struct verdict found;
};

static bool has_target(const struct expectation *expected)
{
    return query_count(expected->target) > 0;
}

bool expectation_is_empty(const struct expectation *expected)
{
    return !has_target(expected) && !expected->url && !expected->js && !expected->idle &&
           !expected->no_errors;
}

/* A selector with a text means that text inside what the selector matches. */
static struct element_query query_of(const struct expectation *expected, int64_t wait_id)
{
    struct element_query query = expected->target;
    if (query.selector && query.text && !query.within) {
        query.within = query.selector;
        query.selector = NULL;
    }
    query.purpose = expected->count                              ? PURPOSE_COUNT
                    : expected->value || expected->checked_given ? PURPOSE_READ
                                                                 : PURPOSE_WAIT;
    query.wait_id = wait_id;
    return query;
}

struct range {
    size_t min;
    size_t max;
};

static bool read_count(const char *text, struct range *range)
{
    bool at_least = text_starts_with(text, ">=");
    bool at_most = text_starts_with(text, "<=");
    const char *digits = text + (at_least || at_most ? 2 : 0);
    size_t count = strtoul(digits, NULL, 10);
    *range = (struct range){.min = at_most ? 0 : count, .max = at_least ? SIZE_MAX : count};
    return *digits && !digits[strspn(digits, "0123456789")];
}

bool expectation_validate(const struct expectation *expected, struct error *err)
{
    bool has_state = expected->value || expected->checked_given;
    int kinds = expected->gone + !!expected->count + has_state;
    int targets = query_count(query_of(expected, 0));
    if (targets > 1 || (kinds && !targets))
        return error_set(err, ERROR_USAGE,
                         "name the target by one of --ref, --selector and --text");
    if (kinds > 1)
        return error_set(err, ERROR_USAGE,
                         "--gone and --count go with no other check of the same target");
    if (expected->count && expected->target.nth)
        return error_set(err, ERROR_USAGE, "--count takes no --nth");
    return !expected->count || read_count(expected->count, &(struct range){0}) ||
           error_set(err, ERROR_USAGE, "--count must be such as 3, >=3 or <=3, not \"%s\"",
                     expected->count);
}

static int quoted_length(const char *text)
{
    return (int)text_cut(text, strcspn(text, "\n"), MAX_QUOTED);
}

/* The target */

static bool look_at_count(struct look *look, struct error *err)
{
    struct element_query query = query_of(look->expected, look->wait_id);
    struct matches matches = {0};
    struct range range;
    read_count(look->expected->count, &range);
    bool ok = search_run(look->call, query, &matches, err);
    size_t count = matches.count && matches.items[0].visible ? matches.total : 0;
    look->found.met = count >= range.min && count <= range.max;
    buffer_printf(&look->found.text, "%zu visible element%s ", count,
                  count == 1 ? " fits" : "s fit");
    search_describe(query, &look->found.text);
    if (!look->found.met)
        buffer_printf(&look->found.text, ", not %s", look->expected->count);
    search_free(&matches);
    return ok;
}

static bool look_at_state(struct look *look, const struct element *element, struct error *err)
{
    const struct expectation *expected = look->expected;
    struct buffer request = {0};
    json_write(&request, "{step:'compare',value:%s,checked:%p}", expected->value,
               !expected->checked_given ? NULL
               : expected->checked      ? "true"
                                        : "false");
    cJSON *answer;
    struct error failure = {0};
    element_call(element, ELEMENT_ACT, request.data, look->call->wait, &answer, &failure);
    const char *held = json_string(answer, "result.value.held", NULL);
    look->found.met = held;
    buffer_printf(&look->found.text, "%s %s", element->label,
                  held ? held : json_string(answer, "result.value.obstacle", "has left the page"));
    cJSON_Delete(answer);
    buffer_free(&request);
    return frames_lost(page_inspector(look->call->page)->frames, &element->frame, &failure,
                       look->call->wait) ||
           error_forward(err, &failure);
}

static bool look_at_element(struct look *look, struct error *err)
{
    const struct expectation *expected = look->expected;
    struct element_query query = query_of(expected, look->wait_id);
    struct element element = {0};
    struct error failure = {0};
    bool found = false;
    element_seek(look->call, query, &element, &found, &failure);
    if (failure.code == ERROR_SCRIPT && query.ref && expected->gone)
        failure = (struct error){0};
    bool shown = found && element.visible;
    if (expected->gone) {
        look->found.met = !shown;
        buffer_printf(&look->found.text, "%s%s", shown ? element.label : "",
                      shown ? " is still there" : "gone");
    } else if (found && (expected->value || expected->checked_given)) {
        look_at_state(look, &element, &failure);
    } else if (shown) {
        look->found.met = true;
        buffer_puts(&look->found.text, element.label);
    } else if (!look->wait_id && !failure.code) {
        struct error miss = {0};
        element_miss(look->call, query, &miss);
        buffer_puts(&look->found.text, miss.message);
    }
    element_release(&element);
    return error_forward(err, &failure);
}

/* The page */

/* Gives the value as `eval` prints it, or NULL if the document went away or took too long. The
 * caller frees it. */
static bool evaluate(const struct look *look, const char *code, char **value, struct error *err)
{
    const struct verb_call *outer = look->call;
    struct verb_call call = {
        .page = outer->page,
        .options = &(struct reader_options){0},
        .operands = {.items = &code, .count = 1},
        .wait = wait_within(outer->wait, MAX(look->expected->timeout_us, EVALUATION_US)),
        .tab = outer->tab};
    struct error failure = {0};
    bool ok = read_expression(&call, &failure);
    *value = ok ? xstrndup(call.text.data, call.text.size - 1) : NULL;
    buffer_free(&call.text);
    cJSON_Delete(call.result);
    if (failure.code == ERROR_SCRIPT)
        return error_set(err, ERROR_USAGE, "--js must be an expression: %.*s",
                         quoted_length(failure.message), failure.message);
    return ok || (page_check(outer->page, err) && wait_check(outer->wait, err));
}

static bool look_at_expression(struct look *look, struct error *err)
{
    const char *js = look->expected->js;
    int length = (int)strlen(js);
    while (length && strchr("; \t\r\n", js[length - 1]))
        length--;
    char *code =
        xasprintf("await (async () => (%.*s\n))()"
                  ".then((value) => typeof value === 'function' ? value() : value)"
                  ".then((value) => value ? 'holds' : `is ${value === '' ? '\"\"' : value}`,"
                  " (error) => `throws ${error}`)",
                  length, js);
    char *outcome;
    bool ok = evaluate(look, code, &outcome, err);
    look->found.met = text_equals(outcome, "holds");
    buffer_printf(&look->found.text, "%.*s %s", quoted_length(js), js,
                  outcome ? outcome : "has no value yet");
    free(outcome);
    free(code);
    return ok;
}

/* A glob that starts with a slash is for the path and what follows it. */
static bool url_fits(const char *url, const char *pattern)
{
    if (strstr(url, pattern))
        return true;
    const char *host = strstr(url, "://");
    const char *path = host ? host + 3 + strcspn(host + 3, "/") : url;
    return fnmatch(pattern, *pattern == '/' ? path : url, 0) == 0;
}

static bool look_at_url(struct look *look, struct error *err)
{
    char *url;
    bool ok = evaluate(look, "location.href", &url, err);
    char *shown = redact_url(url ? url : "still changing", READING_MASK);
    look->found.met = url && url_fits(url, look->expected->url);
    buffer_printf(&look->found.text, "the URL is %.*s", quoted_length(shown), shown);
    if (!look->found.met)
        buffer_printf(&look->found.text, ", which does not fit \"%s\"", look->expected->url);
    free(shown);
    free(url);
    return ok;
}

/* Streams and beacons need never end. */
static bool counts_as_traffic(const cJSON *request)
{
    const char *resource = json_string(request, "resource", "");
    return !text_equals(resource, "EventSource") && !text_equals(resource, "Media") &&
           !text_equals(resource, "Ping");
}

/* The browser does not report the end of a request whose document has gone. */
static bool look_at_traffic(struct look *look, struct error *err)
{
    struct page_history *history = page_inspector(look->call->page)->history;
    char *age;
    bool ok = evaluate(look, "performance.now()", &age, err);
    double now_ms = page_history_now_ms(history);
    double document_ms = age ? now_ms - strtod(age, NULL) : now_ms;
    double last_ms = document_ms;
    cJSON *requests = page_history_copy(history, PAGE_HISTORY_REQUESTS, 0, NULL);
    const cJSON *latest = NULL;
    const cJSON *request;
    cJSON_ArrayForEach (request, requests) {
        double start_ms = json_number(request, "timeMs", 0);
        double end_ms = start_ms + json_number(request, "durationMs", now_ms - start_ms);
        if (counts_as_traffic(request) && start_ms >= document_ms && end_ms >= last_ms) {
            last_ms = end_ms;
            latest = request;
        }
    }
    look->found.met = now_ms - last_ms >= IDLE_MS;
    buffer_printf(&look->found.text, "the network is %s", look->found.met ? "idle" : "busy");
    if (!look->found.met && latest) {
        buffer_puts(&look->found.text, ": ");
        page_history_describe_request(&look->found.text, latest);
    }
    cJSON_Delete(requests);
    free(age);
    return ok;
}

/* A failure that a route has made is no fault of the page's. */
static bool look_at_errors(struct look *look, struct error *err)
{
    (void)err;
    struct page *page = look->call->page;
    struct page_history *history = page_inspector(page)->history;
    cJSON *errors = page_history_copy(history, PAGE_HISTORY_ERRORS, 0, NULL);
    cJSON *requests = page_history_copy(history, PAGE_HISTORY_REQUESTS, 0, NULL);
    struct buffer lines = {0};
    size_t count = 0;
    const cJSON *record;
    cJSON_ArrayForEach (record, errors) {
        const char *text = json_string(record, "text", "");
        if (count++ < MAX_LISTED)
            buffer_printf(&lines, "\n  [%s] %.*s", json_string(record, "type", ""),
                          quoted_length(text), text);
    }
    cJSON_ArrayForEach (record, requests) {
        if (page_history_request_failed(record) && !json_get(record, "mocked") &&
            count++ < MAX_LISTED) {
            buffer_puts(&lines, "\n  ");
            page_history_describe_request(&lines, record);
        }
    }
    look->found.met = !count;
    look->found.final = count;
    char *masked = secret_memory_mask_entered(page_secrets(page), buffer_text(&lines));
    if (count)
        buffer_printf(&look->found.text, "the page has had %zu error%s:%s", count,
                      count == 1 ? "" : "s", masked);
    else
        buffer_puts(&look->found.text, "no errors");
    free(masked);
    buffer_free(&lines);
    cJSON_Delete(requests);
    cJSON_Delete(errors);
    return true;
}

bool expectation_look(const struct verb_call *call, const struct expectation *expected,
                      int64_t wait_id, struct verdict *verdict, struct error *err)
{
    const struct {
        bool asked;
        bool (*look)(struct look *look, struct error *err);
    } parts[] = {
        {expected->url, look_at_url},
        {has_target(expected), expected->count ? look_at_count : look_at_element},
        {expected->js, look_at_expression},
        {expected->idle, look_at_traffic},
        {expected->no_errors, look_at_errors},
    };
    bool ok = true;
    verdict->met = true;
    buffer_truncate(&verdict->text, 0);
    for (size_t i = 0; ok && verdict->met && i < COUNT_OF(parts); i++) {
        if (!parts[i].asked)
            continue;
        struct look look = {.call = call, .expected = expected, .wait_id = wait_id};
        ok = parts[i].look(&look, err);
        verdict->met = look.found.met;
        verdict->final = look.found.final;
        if (!verdict->met)
            buffer_truncate(&verdict->text, 0);
        buffer_printf(&verdict->text, "%s%s", verdict->text.size ? "; " : "",
                      buffer_text(&look.found.text));
        buffer_free(&look.found.text);
    }
    return ok;
}
