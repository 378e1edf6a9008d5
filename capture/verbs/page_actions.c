/* Going to a page, and waiting for something in one. */
#include <sys/param.h>

#include "capture/page/navigation.h"
#include "capture/redact/redactor.h"
#include "capture/verbs/action.h"
#include "capture/verbs/changes.h"
#include "capture/verbs/verbs.h"
#include "util/json_write.h"
#include "util/text.h"
#include "util/url.h"

#define SHORTEST_PAUSE_US (5 * MILLISECOND_US)
#define LONGEST_PAUSE_US (40 * MILLISECOND_US)
/* A bare --timeout is in milliseconds here, and one this short was probably not meant so. */
#define MEANT_AS_SECONDS_US (300 * MILLISECOND_US)

static bool navigate(struct action *action, const char *url, struct error *err)
{
    struct target window = verb_window(action->call);
    bool complete;
    if (!navigation_go(&window, url, page_options(action->call->page)->url, action->patience,
                       &complete, err)) {
        char *shown = redact_url(url ? url : "the page again", REDACTED);
        error_prefix(err, "opening %s", shown);
        free(shown);
        return false;
    }
    if (!complete)
        buffer_puts(&action->remarks, "the page is still loading something\n");
    return true;
}

/* A route of an app that we serve means what it does to --path. The caller frees the URL. */
static char *resolve(const struct action *action, const char *reference)
{
    struct page *page = action->call->page;
    if (!page_options(page)->url && reference[0] == '/' && reference[1] != '/')
        return app_route_url(page_app(page), reference);
    struct cdp_session browser = cdp_session(page_cdp(page), "");
    cJSON *info;
    cdp_call(&browser, action->patience, &info, NULL, "Target.getTargetInfo", "{targetId:%s}",
             verb_window(action->call).id);
    const char *here = json_string(info, "targetInfo.url", "");
    char *url = url_resolve(text_starts_with(here, "http") ? here : page_app(page)->url, reference);
    cJSON_Delete(info);
    return url;
}

bool act_goto(struct action *action, struct error *err)
{
    const char *reference = action->call->operands.items[0];
    char *url = resolve(action, reference);
    buffer_puts(&action->about, reference);
    bool ok = navigate(action, url, err);
    free(url);
    return ok;
}

bool act_reload(struct action *action, struct error *err)
{
    return navigate(action, NULL, err);
}

/* wait-for */

static bool look(struct verb_call *call, int64_t wait_id, bool *shown, struct buffer *line,
                 struct error *err)
{
    const struct action_options *options = call->options;
    struct element element = {0};
    struct error failure = {0};
    bool found = false;
    struct element_query query = options->target;
    query.purpose = PURPOSE_WAIT;
    query.wait_id = wait_id;
    element_seek(call, query, &element, &found, &failure);
    *shown = found && element.visible;
    if (*shown && !options->gone)
        buffer_printf(line, "wait-for %s", element.label);
    element_release(&element);
    bool stale = failure.code == ERROR_SCRIPT && options->target.ref;
    return (stale && options->gone) || error_forward(err, &failure);
}

static bool give_up(struct verb_call *call, int64_t limit_us, struct error *err)
{
    const struct action_options *options = call->options;
    struct element_query query = options->target;
    query.purpose = PURPOSE_WAIT;
    struct error miss = {0};
    if (options->gone)
        error_set(&miss, ERROR_SCRIPT, "it is still there");
    else
        element_miss(call, query, &miss);
    double limit_ms = (double)limit_us / MILLISECOND_US;
    if (limit_us > MEANT_AS_SECONDS_US)
        return error_set(err, ERROR_TIMEOUT, "after %g ms: %s", limit_ms, miss.message);
    return error_set(err, ERROR_TIMEOUT, "after %g ms (for seconds, write --timeout %gs): %s",
                     limit_ms, limit_ms, miss.message);
}

static bool await_target(struct verb_call *call, struct buffer *line, struct error *err)
{
    const struct action_options *options = call->options;
    int64_t limit_us = options->timeout_us ? options->timeout_us : VERB_USUAL_US;
    struct wait patience = wait_within(call->wait, limit_us);
    int64_t start_us = clock_now_us();
    bool last_look = false;
    for (bool shown; look(call, last_look ? 0 : start_us, &shown, line, err);) {
        if (!shown && options->gone)
            buffer_puts(line, "wait-for: gone");
        if (shown != options->gone)
            return true;
        if (last_look)
            return give_up(call, limit_us, err);
        int64_t pause_us = MAX((clock_now_us() - start_us) / 10, SHORTEST_PAUSE_US);
        last_look = !wait_sleep(patience, MIN(pause_us, LONGEST_PAUSE_US), NULL);
        if (!wait_check(call->wait, err))
            break;
    }
    return false;
}

bool run_wait_for(struct verb_call *call, struct error *err)
{
    const struct action_options *options = call->options;
    int targets = query_count(options->target);
    if (targets > 1 || (!targets && (!options->timeout_us || options->gone)))
        return error_set(err, ERROR_USAGE,
                         "give one of --ref, --selector and --text, or only a --timeout to sleep");
    /* In a chain, this wait stands in for the settling of the step before it. */
    struct changes *changes = call->is_step ? changes_mark(call, call->wait) : NULL;
    struct buffer line = {0};
    if (!targets)
        buffer_printf(&line, "wait-for %g ms", (double)options->timeout_us / MILLISECOND_US);
    bool ok =
        targets ? await_target(call, &line, err) : wait_sleep(call->wait, options->timeout_us, err);
    if (ok) {
        buffer_printf(&call->text, "%s\n", line.data);
        json_write(&call->json, ",action:%s", line.data);
    }
    if (changes)
        changes_report(changes, ok ? line.data : "wait-for, in vain", SETTLE_BRIEFLY, call->wait,
                       &call->text, &call->json);
    changes_free(changes);
    buffer_free(&line);
    return ok;
}
