#include "capture/verbs/element.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "capture/page/inspector.h"
#include "capture/page/remote_value.h"
#include "capture/verbs/reading.h"

#define MISS_PATIENCE_US (3 * SECOND_US)
/* What an error's message has room for. */
#define MAX_MESSAGE 1800

static void append_controls(struct buffer *out, const struct verb_call *call)
{
    struct reading controls = {0};
    struct reading_request request = {"controls", "{}", "{\"nested\":true}"};
    if (reading_take(call, request, wait_for(MISS_PATIENCE_US), &controls, NULL)) {
        const char *text = buffer_text(&controls.text);
        size_t room = MAX_MESSAGE - MIN(out->size, MAX_MESSAGE);
        bool cut = controls.text.size > room;
        const char *end = memrchr(text, '\n', cut ? room : controls.text.size);
        buffer_printf(out, "\ncontrols in reach:\n%.*s%s", end ? (int)(end - text) : 0, text,
                      cut ? "\n  … and more: see \"tabcap screen\"" : "");
    }
    reading_free(&controls);
}

static bool explain_miss(const struct verb_call *call, struct element_query query,
                         const struct matches *matches, struct error *err)
{
    struct buffer message = {0};
    search_explain(matches, query, &message);
    if (!matches->total || matches->prose)
        append_controls(&message, call);
    error_set(err, ERROR_SCRIPT, "%s", message.data);
    buffer_free(&message);
    return false;
}

static bool hold(const struct verb_call *call, struct element *element, const struct match *match,
                 struct error *err)
{
    element->frame = match->frame;
    element->clock = page_clock(call->page);
    element->visible = match->visible;
    snprintf(element->ref, sizeof element->ref, "%s", match->ref);
    snprintf(element->label, sizeof element->label, "%s", match->label);
    snprintf(element->group, sizeof element->group, "tabcap-element-%p", (void *)element);
    struct error failure = {0};
    inspector_resolve(&element->frame, element->ref, element->group, call->wait, element->object_id,
                      &failure);
    return frames_lost(page_inspector(call->page)->frames, &element->frame, &failure, call->wait) ||
           error_forward(err, &failure);
}

bool element_seek(const struct verb_call *call, struct element_query query, struct element *element,
                  bool *found, struct error *err)
{
    struct matches matches = {0};
    bool ok = search_run(call, query, &matches, err);
    const struct match *match = ok ? search_choose(&matches, query) : NULL;
    ok = ok && (!match || hold(call, element, match, err));
    *found = ok && *element->object_id;
    element->match_count = query.nth ? 0 : matches.total;
    bool hopeless = query.ref || (!match && !query.nth && matches.total > 1 && !matches.inexact);
    ok = ok && (*found || !hopeless || explain_miss(call, query, &matches, err));
    search_free(&matches);
    return ok;
}

bool element_find(const struct verb_call *call, struct element_query query, struct element *element,
                  struct error *err)
{
    bool found;
    return element_seek(call, query, element, &found, err) &&
           (found || element_miss(call, query, err));
}

bool element_miss(const struct verb_call *call, struct element_query query, struct error *err)
{
    struct verb_call brief = *call;
    brief.wait = wait_for(MISS_PATIENCE_US);
    struct matches matches = {0};
    search_run(&brief, query, &matches, NULL);
    explain_miss(call, query, &matches, err);
    search_free(&matches);
    return false;
}

bool element_call(const struct element *element, const char *function, const char *argument,
                  struct wait wait, cJSON **result, struct error *err)
{
    struct cdp_request *request =
        cdp_begin(&element->frame.session, "Runtime.callFunctionOn",
                  "{objectId:%s,functionDeclaration:%s,arguments:[{value:%p}],objectGroup:%s,"
                  "returnByValue:true,awaitPromise:true}",
                  element->object_id, function, argument, element->group);
    cJSON *reply;
    bool ok = page_clock_await(element->clock, request, wait, &reply, err) &&
              remote_check_result(reply, err);
    if (result)
        *result = ok ? reply : NULL;
    if (!result || !ok)
        cJSON_Delete(reply);
    return ok;
}

bool element_bounds(const struct verb_call *call, const struct element *element,
                    struct point bounds[2], struct error *err)
{
    cJSON *result;
    if (!element_call(element, "function () { return this.getBoundingClientRect().toJSON(); }",
                      NULL, call->wait, &result, err))
        return false;
    const cJSON *box = json_get(result, "result.value");
    struct point corners[4];
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        corners[i] = (struct point){json_number(box, i % 2 ? "right" : "left", 0),
                                    json_number(box, i / 2 ? "bottom" : "top", 0)};
    cJSON_Delete(result);
    if (!frames_to_window(page_inspector(call->page)->frames, &element->frame, call->wait, corners,
                          COUNT_OF(corners), err))
        return false;
    bounds[0] = bounds[1] = corners[0];
    for (size_t i = 1; i < COUNT_OF(corners); i++) {
        bounds[0] =
            (struct point){fmin(bounds[0].x, corners[i].x), fmin(bounds[0].y, corners[i].y)};
        bounds[1] =
            (struct point){fmax(bounds[1].x, corners[i].x), fmax(bounds[1].y, corners[i].y)};
    }
    return true;
}

void element_release(struct element *element)
{
    if (*element->group)
        cdp_send(&element->frame.session, "Runtime.releaseObjectGroup", "{objectGroup:%s}",
                 element->group);
    *element = (struct element){0};
}
