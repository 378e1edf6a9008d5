#include "capture/run/flow_run.h"

#include <string.h>
#include <sys/param.h>

#include "capture/run/captures.h"
#include "capture/run/flow.h"
#include "capture/verbs/action.h"
#include "util/text.h"

#define LOOK_AGAIN_US (20 * MILLISECOND_US)
#define SCREEN_PATIENCE_US (3 * SECOND_US)
/* How long the first target has to appear, before another is taken. */
#define FAVOUR_US (300 * MILLISECOND_US)

bool flow_prepare(struct execution *execution, struct wait wait, struct error *err)
{
    const struct flow *flow = execution->flow;
    if (execution->scripts.count)
        return true;
    for (size_t i = 0; i < flow->steps.count; i++) {
        const struct flow_step *step = &flow->steps.items[i];
        if (flow_step_verb(step))
            continue;
        VECTOR_PUSH(&execution->scripts, (struct execution){.page = execution->page,
                                                            .script = &step->script,
                                                            .holder = execution->holder,
                                                            .log_queue = execution->log_queue,
                                                            .captures = execution->captures,
                                                            .shares_page = execution->shares_page});
        if (!execution_prepare(&execution->scripts.items[execution->scripts.count - 1], wait, err))
            return error_context(err, "step %zu", step->number);
    }
    return true;
}

/* Targets */

static bool is_there(const struct verb_call *call, const struct flow_choice *choice)
{
    const char *verb = choice->step.verb->name;
    struct element_query query = choice->query;
    query.purpose = text_equals(verb, "click")          ? PURPOSE_CLICK
                    : text_equals(verb, "fill")         ? PURPOSE_WRITE
                    : verb_is_action(choice->step.verb) ? PURPOSE_POINT
                                                        : PURPOSE_WAIT;
    struct matches matches = {0};
    const struct match *match = query_count(query) && search_run(call, query, &matches, NULL)
                                    ? search_choose(&matches, query)
                                    : NULL;
    bool there = match && match->visible;
    search_free(&matches);
    return there;
}

/* A control that has gone is not to be stood in for by whatever is in its place now. */
static bool position_will_do(const struct verb_call *call, const struct flow_step *step)
{
    const struct flow_choice *last = &step->choices.items[step->choices.count - 1];
    struct point at;
    if (query_count(last->query))
        return false;
    struct target window = verb_window(call);
    if (!step->choices.items->query.role ||
        !action_read_point(json_string(last->json, "at", ""), &at, NULL)) {
        cdp_emit(&window.session, STEP_TAKEN_BLINDLY, "{number:%zu}", step->number);
        return true;
    }
    char *code = xasprintf("!!document.elementFromPoint(%f, %f)?.closest("
                           "'a, button, input, select, textarea, label, summary, [role]')",
                           at.x, at.y);
    cJSON *result;
    cdp_call(&window.session, call->wait, &result, NULL, "Runtime.evaluate", "{expression:%s}",
             code);
    bool has_control = json_bool(result, "result.value");
    cJSON_Delete(result);
    free(code);
    return has_control;
}

/* The first target that the page has. A bare position is there always, so it is the last resort.
 * What is to be absent has to be so by any of its names, and gets one look. */
static struct verb_step *choose(const struct verb_call *call, const struct flow_step *step)
{
    struct flow_choice *choices = step->choices.items;
    size_t count = step->choices.count;
    if (count == 1)
        return &choices->step;
    bool may_be_absent = json_get(choices->json, "gone") || json_get(choices->json, "count");
    struct page_clock *clock = page_clock(call->page);
    struct wait patience = page_clock_within(
        clock, call->wait, may_be_absent ? 0 : choices->step.limit_us - VERB_GRACE_US);
    int64_t favoured_until_us = may_be_absent ? 0 : page_clock_now_us(clock) + FAVOUR_US;
    do {
        size_t tried = page_clock_now_us(clock) < favoured_until_us ? 1 : count;
        for (size_t i = 0; i < tried; i++) {
            if (is_there(call, &choices[i]))
                return &choices[i].step;
        }
    } while (page_clock_sleep(clock, LOOK_AGAIN_US, patience, NULL));
    return &choices[position_will_do(call, step) ? count - 1 : 0].step;
}

/* Steps */

static bool is_reader(const struct verb *verb)
{
    const struct verb *reader = reader_verbs;
    while (reader->name && reader != verb)
        reader++;
    return reader->name || text_equals(verb->name, "clipboard");
}

/* A reading is all that its step is for. Of the rest, the first line says what was done. */
static void log_step(const struct execution *execution, const struct flow_step *step,
                     const char *text)
{
    const struct verb *verb = flow_step_verb(step);
    const char *name = verb ? verb->name : "run";
    size_t length = verb && is_reader(verb) ? strlen(text) : strcspn(text, "\n");
    length -= length && text[length - 1] == '\n';
    bool named = verb && (verb_is_action(verb) || (!is_reader(verb) && !strncmp(text, name, 4)));
    const char *gap = named || !length ? "" : memchr(text, '\n', length) ? "\n" : " ";
    log_queue_write(execution->log_queue, LINE_FROM_PAGE, "[step %zu] %s%s%.*s", step->number,
                    named ? "" : name, gap, (int)length, text);
}

static bool take_verb(struct execution *execution, const struct flow_step *step,
                      const struct verb *next, struct wait wait, struct error *err)
{
    struct verb_call call = {.page = execution->page,
                             .wait = wait,
                             .holder = execution->holder,
                             .is_step = true,
                             .hurried =
                                 step->is_hurried || verb_may_hurry(flow_step_verb(step), next)};
    bool ok = verb_step_run(choose(&call, step), &call, err);
    if (ok)
        log_step(execution, step, buffer_text(&call.text));
    buffer_free(&call.text);
    cJSON_Delete(call.result);
    return ok;
}

static bool take_script(struct execution *execution, const struct flow_step *step, struct wait wait,
                        struct error *err)
{
    struct execution *script = execution->scripts.items;
    while (script->script != &step->script)
        script++;
    execution->latest_script = script;
    if (!execution_run(script, wait, err)) {
        xstrset(&execution->thrown, script->thrown);
        return false;
    }
    log_step(execution, step, step->script.path ? step->script.name : "");
    return true;
}

static void append_screen(const struct execution *execution, struct buffer *out)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "type", "screen");
    cJSON_AddNumberToObject(json, "max-lines", 40);
    struct verb_step step = {0};
    struct verb_call call = {.page = execution->page, .wait = wait_for(SCREEN_PATIENCE_US)};
    if (verb_step_read(&step, json, NULL) && verb_step_run(&step, &call, NULL) && call.text.size)
        buffer_printf(out, "\n--- screen ---\n%.*s", (int)call.text.size - 1, call.text.data);
    buffer_free(&call.text);
    cJSON_Delete(call.result);
    verb_step_free(&step);
    cJSON_Delete(json);
}

static bool fail(struct execution *execution, const struct flow_step *step, struct error *err)
{
    const struct verb *verb = flow_step_verb(step);
    execution->failed_step = step->number;
    char *place = xasprintf("step %zu of %zu (%s)", step->number, execution->flow->written_count,
                            verb ? verb->name : "run");
    const char *cause = execution->thrown ? execution->thrown : err->message;
    /* The screen lists them too. */
    const char *controls = strstr(cause, "\ncontrols in reach:");
    struct buffer text = {0};
    buffer_printf(&text, "%s: %.*s", place, controls ? (int)(controls - cause) : (int)strlen(cause),
                  cause);
    if (err->code != ERROR_CANCELLED)
        append_screen(execution, &text);
    xstrset(&execution->thrown, text.data);
    error_prefix(err, "%s", place);
    buffer_free(&text);
    free(place);
    return false;
}

static bool take_steps(struct execution *execution, struct wait wait, struct error *err)
{
    const struct flow *flow = execution->flow;
    struct page_clock *clock = page_clock(execution->page);
    for (size_t i = 0; i < flow->steps.count; i++) {
        const struct flow_step *step = &flow->steps.items[i];
        const struct verb *next = i + 1 < flow->steps.count ? flow_step_verb(step + 1) : NULL;
        int64_t end_us = page_clock_now_us(clock) + step->pause_us;
        bool ok = captures_check(execution->captures, err) &&
                  (flow_step_verb(step) ? take_verb(execution, step, next, wait, err)
                                        : take_script(execution, step, wait, err)) &&
                  page_clock_sleep_until(clock, end_us, wait, err);
        if (!ok)
            return fail(execution, step, err);
    }
    return true;
}

bool flow_run(struct execution *execution, struct wait wait, struct error *err)
{
    struct page *page = execution->page;
    bool ok = flow_prepare(execution, wait, err) && take_steps(execution, wait, err);
    struct cdp_session window = page_session(page);
    if (leases_holds(page_leases(page), INPUT_LEASE, execution->holder))
        input_release_all(page_input(page), &window);
    return ok;
}
