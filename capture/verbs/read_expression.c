/* eval. A primitive takes one round trip, and needs nothing of ours in the page. */
#include <stdio.h>
#include <string.h>

#include "capture/page/inspector.h"
#include "capture/page/remote_value.h"
#include "capture/page/stack.h"
#include "capture/verbs/reader_verbs.h"
#include "util/json_write.h"
#include "util/text.h"

/* Whether the code is valid between `before` and `after`. Nothing is run. */
static bool parses(const struct frame *top, const char *before, const char *code, const char *after,
                   struct wait wait)
{
    char *source = xasprintf("%s%s\n%s", before, code, after);
    cJSON *result;
    bool valid = cdp_call(&top->session, wait, &result, NULL, "Runtime.compileScript",
                          "{expression:%s,sourceURL:'',persistScript:false}", source) &&
                 !json_get(result, "exceptionDetails");
    cJSON_Delete(result);
    free(source);
    return valid;
}

/* Whether it has a `return` outside any function. A plain script may not await either, so that word
 * is blanked first. */
static bool returns(const struct frame *top, const char *code, struct wait wait)
{
    if (!strstr(code, "return"))
        return false;
    char *plain = xstrdup(code);
    for (char *word = plain; (word = strstr(word, "await"));)
        memset(word, ' ', strlen("await"));
    bool only_in_function =
        parses(top, "() => {", plain, "}", wait) && !parses(top, "", plain, "", wait);
    free(plain);
    return only_in_function;
}

/* As in DevTools' console, {a: 1} is an object and { go(); } a block. The caller frees the result.
 */
static char *as_script(const struct frame *top, const char *code, struct wait wait)
{
    if (code[strspn(code, " \t\r\n")] == '{' && parses(top, "async () => (", code, ")", wait))
        return xasprintf("(%s\n)", code);
    return returns(top, code, wait) ? xasprintf("await (async () => {%s\n})()", code)
                                    : xstrdup(code);
}

/* As there too, `await` works and a `const` may be declared again. */
static bool evaluate(const struct verb_call *call, const struct frame *top, const char *group,
                     cJSON **result, struct error *err)
{
    char *code = as_script(top, call->operands.items[0], call->wait);
    char *script = xasprintf("%s\n//# sourceURL=%s", code, group);
    struct error failure = {0};
    struct cdp_request *request =
        cdp_begin(&top->session, "Runtime.evaluate",
                  "{expression:%s,objectGroup:%s,replMode:true,awaitPromise:true}", script, group);
    page_clock_await(page_clock(call->page), request, call->wait, result, &failure);
    free(script);
    free(code);
    if (frames_lost(page_inspector(call->page)->frames, top, &failure, call->wait))
        return error_set(err, ERROR_BROWSER,
                         "the page navigated or closed before the code had a value");
    return error_forward(err, &failure) && remote_check_result(*result, err);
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
    bool ok = inspector_call(page_inspector(call->page), top, "toJson", argument.data, call->wait,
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
    struct target window = verb_window(call);
    struct frame top;
    if (!frames_top(page_inspector(call->page)->frames, window, call->wait, &top, err))
        return false;
    endless_loops_watch(page_loops(call->page), &window, call->wait);
    /* It names both the handles of this call and its code on a stack. */
    char group[CDP_ID_SIZE];
    snprintf(group, sizeof group, EVAL_URL_MARK "%llx", (unsigned long long)clock_now_us());
    cJSON *result = NULL;
    struct buffer text = {0};
    struct buffer json = {0};
    bool ok = evaluate(call, &top, group, &result, err) &&
              write_value(call, &top, json_get(result, "result"), &text, &json, err);
    if (!result && !wait_check(call->wait, NULL) &&
        endless_loops_stop(page_loops(call->page), &window, group))
        error_context(err, "stopped the JavaScript that kept the page busy");
    if (!ok || json_get(result, "result.objectId"))
        cdp_send(&top.session, "Runtime.releaseObjectGroup", "{objectGroup:%s}", group);
    buffer_putc(&text, '\n');
    ok = ok && reader_deliver(call, &text, NULL, err);
    if (ok && !options->out)
        json_set_verbatim(&call->result, "value", json.data);
    buffer_free(&json);
    buffer_free(&text);
    cJSON_Delete(result);
    return ok;
}
