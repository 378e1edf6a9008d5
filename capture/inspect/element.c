#include "capture/inspect/element.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "capture/engine/remote_value.h"
#include "capture/inspect/inspector.h"
#include "capture/inspect/reading.h"
#include "util/json_write.h"

#define MISS_PATIENCE_US (3 * SECOND_US)
/* What an error's message has room for. */
#define MAX_LISTING 1500

int query_count(struct element_query query)
{
    return !!query.ref + !!query.selector + !!query.text;
}

/* Takes "e8" also as "@e8" and "ref=e8". Fails for a number that was never given out. */
static bool check_ref(struct inspector *inspector, const char **ref, struct error *err)
{
    const char *given = *ref;
    *ref += *given == '@' ? 1 : strncmp(given, "ref=", 4) == 0 ? 4 : 0;
    char *end = NULL;
    long long number = **ref == 'e' ? strtoll(*ref + 1, &end, 10) : 0;
    if (number < 1 || *end)
        return error_set(err, ERROR_USAGE, "a ref looks like e8, not \"%s\"", given);
    return number < atomic_load(&inspector->next_ref) ||
           error_set(err, ERROR_SCRIPT, "there is no ref %s; \"tabcap snapshot\" gives refs", *ref);
}

/* Gives the best match of all frames, as find.js describes it, or NULL. */
static bool search(const struct verb_call *call, const char *query, struct frame *frame,
                   cJSON **best, struct error *err)
{
    struct inspector *inspector = call->page->inspector;
    struct target window = verb_window(call);
    struct wait wait = call->wait;
    if (!inspector_read_top(inspector, window, frame, "find", query, wait, best, err))
        return false;
    size_t count;
    struct frame *frames = frames_below_top(inspector->frames, window, &count);
    for (size_t i = 0; i < count && json_number(*best, "flaws", 1) > 0; i++) {
        cJSON *match;
        inspector_read(inspector, &frames[i], "find", query, wait_within(wait, FRAME_PATIENCE_US),
                       &match, NULL);
        if (match && (!*best || json_number(match, "flaws", 0) < json_number(*best, "flaws", 0))) {
            cJSON_Delete(*best);
            *best = match;
            *frame = frames[i];
        } else {
            cJSON_Delete(match);
        }
    }
    free(frames);
    return true;
}

static bool hold(const struct verb_call *call, struct element *element, const cJSON *match,
                 struct error *err)
{
    snprintf(element->ref, sizeof element->ref, "%s", json_string(match, "ref", ""));
    snprintf(element->label, sizeof element->label, "%s", json_string(match, "label", ""));
    snprintf(element->group, sizeof element->group, "tabcap-element-%p", (void *)element);
    element->visible = json_bool(match, "visible");
    struct error failure = {0};
    inspector_resolve(&element->frame, element->ref, element->group, call->wait, element->object_id,
                      &failure);
    return frames_lost(call->page->inspector->frames, &element->frame, &failure, call->wait) ||
           error_forward(err, &failure);
}

bool element_seek(const struct verb_call *call, struct element_query query, struct element *element,
                  bool *found, struct error *err)
{
    *found = false;
    if (query.ref && !check_ref(call->page->inspector, &query.ref, err))
        return false;
    struct buffer json = {0};
    json_write(&json, "{ref:%s,selector:%s,text:%s,waitId:%lld}", query.ref, query.selector,
               query.text, (long long)query.wait_id);
    cJSON *match;
    bool ok = search(call, json.data, &element->frame, &match, err) &&
              (!match || hold(call, element, match, err));
    *found = ok && *element->object_id;
    cJSON_Delete(match);
    buffer_free(&json);
    return ok && (*found || !query.ref || element_miss(call, query, err));
}

bool element_find(const struct verb_call *call, struct element_query query, struct element *element,
                  struct error *err)
{
    bool found;
    return element_seek(call, query, element, &found, err) &&
           (found || element_miss(call, query, err));
}

static void append_controls(struct buffer *out, const struct verb_call *call)
{
    struct reading controls = {0};
    struct reading_request request = {"controls", "{}", "{\"nested\":true}"};
    if (reading_take(call, request, wait_for(MISS_PATIENCE_US), &controls, NULL)) {
        const char *text = buffer_text(&controls.text);
        bool cut = controls.text.size > MAX_LISTING;
        const char *end = memrchr(text, '\n', cut ? MAX_LISTING : controls.text.size);
        buffer_printf(out, "\ncontrols in reach:\n%.*s%s", end ? (int)(end - text) : 0, text,
                      cut ? "\n  … and more: see \"tabcap screen\"" : "");
    }
    reading_free(&controls);
}

bool element_miss(const struct verb_call *call, struct element_query query, struct error *err)
{
    struct buffer message = {0};
    if (query.ref)
        buffer_printf(&message,
                      "the ref %s is stale: its element has left the page, or is in another window",
                      query.ref);
    else if (query.selector)
        buffer_printf(&message, "nothing matches the selector \"%.300s\"", query.selector);
    else
        buffer_printf(&message, "nothing shows the text \"%.300s\"", query.text);
    append_controls(&message, call);
    error_set(err, ERROR_SCRIPT, "%s", message.data);
    buffer_free(&message);
    return false;
}

bool element_call(const struct element *element, const char *function, const char *argument,
                  struct wait wait, cJSON **result, struct error *err)
{
    cJSON *reply;
    bool ok = cdp_call(&element->frame.session, wait, &reply, err, "Runtime.callFunctionOn",
                       "{objectId:%s,functionDeclaration:%s,arguments:[{value:%p}],objectGroup:%s,"
                       "returnByValue:true,awaitPromise:true}",
                       element->object_id, function, argument, element->group) &&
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
    if (!frames_to_window(call->page->inspector->frames, &element->frame, call->wait, corners,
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
