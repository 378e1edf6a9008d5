#include "capture/inspect/element.h"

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
static bool search(struct inspector *inspector, const char *query, struct wait wait,
                   struct frame *frame, cJSON **best, struct error *err)
{
    if (!inspector_read_top(inspector, frame, "find", query, wait, best, err))
        return false;
    size_t count;
    struct frame *frames = frames_below_top(inspector->frames, &count);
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

static bool hold(struct element *element, const cJSON *match, struct wait wait, struct error *err)
{
    snprintf(element->ref, sizeof element->ref, "%s", json_string(match, "ref", ""));
    snprintf(element->label, sizeof element->label, "%s", json_string(match, "label", ""));
    snprintf(element->group, sizeof element->group, "tabcap-element-%p", (void *)element);
    element->visible = json_bool(match, "visible");
    struct error failure = {0};
    inspector_resolve(&element->frame, element->ref, element->group, wait, element->object_id,
                      &failure);
    return inspector_lost_document(&failure) || error_forward(err, &failure);
}

bool element_seek(struct page *page, struct element_query query, struct wait wait,
                  struct element *element, bool *found, struct error *err)
{
    *found = false;
    if (query.ref && !check_ref(page->inspector, &query.ref, err))
        return false;
    struct buffer json = {0};
    json_write(&json, "{ref:%s,selector:%s,text:%s,waitId:%lld}", query.ref, query.selector,
               query.text, (long long)query.wait_id);
    cJSON *match;
    bool ok = search(page->inspector, json.data, wait, &element->frame, &match, err) &&
              (!match || hold(element, match, wait, err));
    *found = ok && *element->object_id;
    cJSON_Delete(match);
    buffer_free(&json);
    return ok && (*found || !query.ref || element_miss(page, query, err));
}

bool element_find(struct page *page, struct element_query query, struct wait wait,
                  struct element *element, struct error *err)
{
    bool found;
    return element_seek(page, query, wait, element, &found, err) &&
           (found || element_miss(page, query, err));
}

static void append_controls(struct buffer *out, struct page *page)
{
    struct reading controls = {0};
    struct reading_request request = {"controls", "{}", "{\"nested\":true}"};
    if (reading_take(page, request, wait_for(MISS_PATIENCE_US), &controls, NULL)) {
        const char *text = buffer_text(&controls.text);
        bool cut = controls.text.size > MAX_LISTING;
        const char *end = memrchr(text, '\n', cut ? MAX_LISTING : controls.text.size);
        buffer_printf(out, "\ncontrols in reach:\n%.*s%s", end ? (int)(end - text) : 0, text,
                      cut ? "\n  … and more: see \"tabcap screen\"" : "");
    }
    reading_free(&controls);
}

bool element_miss(struct page *page, struct element_query query, struct error *err)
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
    append_controls(&message, page);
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

bool element_frame_offset(struct page *page, const struct element *element, struct wait wait,
                          struct point *offset, struct error *err)
{
    return frames_offset(page->inspector->frames, &element->frame.session, element->frame.id, wait,
                         offset, err);
}

void element_release(struct element *element)
{
    if (*element->group)
        cdp_send(&element->frame.session, "Runtime.releaseObjectGroup", "{objectGroup:%s}",
                 element->group);
    *element = (struct element){0};
}
