#include "capture/run/page_api.h"

#include "capture/verbs/verbs.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/text.h"

/* NOLINTNEXTLINE(readability-redundant-declaration): the header's is for others */
EMBED(page_api_source, "capture/run/page_api.js");

bool page_api_serve(struct script_call *call, struct error *err)
{
    const struct gesture *gesture = &call->gesture;
    struct verb_call verb = {call->page, .wait = gesture->wait, .holder = call->holder};
    struct verb_step step = {0};
    bool ok = verb_step_read(&step, call->params, err);
    /* Calls take turns, but what one waits for may be the work of a later one. */
    if (ok && (text_starts_with(step.verb->name, "wait") || text_equals(step.verb->name, "expect")))
        gesture->reached(gesture->context, GESTURE_BEGUN);
    ok = ok && verb_step_run(&step, &verb, err);
    cJSON *result = json_make("{text:%s}", buffer_text(&verb.text));
    json_merge_take(&result, verb.result);
    json_write_tree(&call->result, result);
    verb_step_free(&step);
    buffer_free(&verb.text);
    cJSON_Delete(result);
    return ok;
}
