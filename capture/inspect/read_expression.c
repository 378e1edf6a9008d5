/* eval. A primitive takes one round trip, and needs nothing of ours in the page. */
#include <stdio.h>
#include <string.h>

#include "capture/engine/remote_value.h"
#include "capture/inspect/inspector.h"
#include "capture/inspect/reader_verbs.h"
#include "util/json_write.h"
#include "util/text.h"

/* As in DevTools' console, `await` works, a `const` may be declared again, and {a: 1} is an object.
 */
static bool evaluate(const struct verb_call *call, const struct frame *top, const char *group,
                     cJSON **result, struct error *err)
{
    const char *given = call->operands.items[0];
    bool literal = *given == '{' && text_ends_with(given, "}");
    char *expression = xasprintf(literal ? "(%s)" : "%s", given);
    bool ok = cdp_call(&top->session, call->wait, result, err, "Runtime.evaluate",
                       "{expression:%s,objectGroup:%s,replMode:true,awaitPromise:true}", expression,
                       group);
    free(expression);
    return ok && remote_check_result(*result, err);
}

/* Appends a Runtime.RemoteObject as `text` for people and as `json`. */
static bool write_value(const struct verb_call *call, const struct frame *top, const cJSON *remote,
                        struct buffer *text, struct buffer *json, struct error *err)
{
    if (!json_get(remote, "objectId")) {
        remote_value_append(text, remote);
        if (json_get(remote, "unserializableValue"))
            json_write(json, "%s", text->data);
        else
            json_write_tree(json, json_get(remote, "value"));
        return true;
    }
    struct buffer argument = {0};
    json_write(&argument, "{objectId:%s}", json_string(remote, "objectId", ""));
    cJSON *written;
    bool ok = inspector_call(call->page->inspector, top, "toJson", argument.data, call->wait,
                             &written, err);
    char *source = cJSON_GetStringValue(written);
    cJSON *value = source ? json_parse(source, strlen(source)) : NULL;
    json_write_tree(json, value);
    const char *string = cJSON_GetStringValue(value);
    buffer_puts(text, string ? string : value ? json->data : "undefined");
    cJSON_Delete(value);
    cJSON_Delete(written);
    buffer_free(&argument);
    return ok;
}

bool read_expression(struct verb_call *call, struct error *err)
{
    const struct reader_options *options = call->options;
    struct frame top;
    if (!frames_top(call->page->inspector->frames, verb_window(call), call->wait, &top, err))
        return false;
    char group[CDP_ID_SIZE];
    snprintf(group, sizeof group, "tabcap-eval-%p", (void *)call);
    cJSON *result = NULL;
    struct buffer text = {0};
    struct buffer json = {0};
    bool ok = evaluate(call, &top, group, &result, err) &&
              write_value(call, &top, json_get(result, "result"), &text, &json, err);
    if (!result && !wait_check(call->wait, NULL) && window_interrupt(top.session))
        error_context(err, "stopped the JavaScript that kept the page busy");
    if (!ok || json_get(result, "result.objectId"))
        cdp_send(&top.session, "Runtime.releaseObjectGroup", "{objectGroup:%s}", group);
    buffer_putc(&text, '\n');
    ok = ok && reader_deliver(call, &text, NULL, err);
    if (ok && !options->out)
        json_write(&call->json, ",value:%p", json.data);
    buffer_free(&json);
    buffer_free(&text);
    cJSON_Delete(result);
    return ok;
}
