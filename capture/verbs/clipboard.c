/* Reads and writes the browser's clipboard, through a world of our own in the page. The page has
 * the permission only while that lasts. */
#include "capture/page/remote_value.h"
#include "capture/verbs/verb.h"
#include "util/json_write.h"
#include "util/text.h"

#define READ "navigator.clipboard.readText()"
#define ASK_PERMISSION                                        \
    "navigator.permissions.query({ name: 'clipboard-read' })" \
    ".then(({ state }) => ({ state, origin, secure: isSecureContext }))"

struct world {
    const struct verb_call *call;
    struct target window;
    double id;
};

static bool enter_world(struct world *world, struct error *err)
{
    cJSON *made;
    if (!cdp_call(&world->window.session, world->call->wait, &made, err, "Page.createIsolatedWorld",
                  "{frameId:%s,worldName:'tabcap'}", world->window.id))
        return false;
    world->id = json_number(made, "executionContextId", 0);
    cJSON_Delete(made);
    return true;
}

/* The caller deletes `*result`, also after a failure. */
static bool evaluate(const struct world *world, const char *code, cJSON **result, struct error *err)
{
    return cdp_call(&world->window.session, world->call->wait, result, err, "Runtime.evaluate",
                    "{expression:%s,contextId:%f,awaitPromise:true,returnByValue:true}", code,
                    world->id) &&
           remote_check_result(*result, err);
}

static bool set_permission(const struct world *world, const char *origin, const char *state,
                           struct error *err)
{
    struct cdp_session browser = cdp_session(world->window.session.cdp, "");
    const char *context_id = page_context_id(world->call->page);
    struct buffer context = {0};
    if (*context_id)
        json_write(&context, ",browserContextId:%s", context_id);
    bool ok = cdp_call(&browser, wait_for(PAGE_PATIENCE_US), NULL, err, "Browser.setPermission",
                       "{permission:{name:'clipboard-read'},setting:%s,origin:%s%p}", state, origin,
                       buffer_text(&context));
    buffer_free(&context);
    return ok;
}

static bool evaluate_permitted(const struct verb_call *call, const char *code, cJSON **result,
                               struct error *err)
{
    struct world world = {.call = call, .window = verb_window(call)};
    cJSON *before = NULL;
    bool ok = enter_world(&world, err) && evaluate(&world, ASK_PERMISSION, &before, err);
    const char *origin = json_string(before, "result.value.origin", "");
    if (ok && !json_bool(before, "result.value.secure"))
        ok = error_set(err, ERROR_SCRIPT,
                       "only a page on https or localhost can reach the clipboard, not %s", origin);
    if (ok && set_permission(&world, origin, "granted", err)) {
        evaluate(&world, code, result, err);
        set_permission(&world, origin, json_string(before, "result.value.state", "prompt"), err);
    }
    cJSON_Delete(before);
    return !err->code;
}

static bool run_clipboard(struct verb_call *call, struct error *err)
{
    bool writes = call->operands.count == 2;
    if (!text_equals(call->operands.items[0], writes ? "write" : "read"))
        return error_set(err, ERROR_USAGE, "say \"clipboard read\" or \"clipboard write TEXT\"");
    struct buffer code = {0};
    buffer_puts(&code, writes ? "navigator.clipboard.writeText(" : READ);
    if (writes) {
        json_write(&code, "%s", call->operands.items[1]);
        buffer_putc(&code, ')');
    }
    cJSON *result = NULL;
    bool ok = evaluate_permitted(call, code.data, &result, err);
    const char *text = json_string(result, "result.value", "");
    if (ok)
        buffer_printf(&call->text, "%s\n", writes ? "clipboard write" : text);
    if (ok && !writes)
        json_set(&call->result, "value:%s", text);
    cJSON_Delete(result);
    buffer_free(&code);
    return ok;
}

const struct verb clipboard_verbs[] = {
    {"clipboard", "ACTION [TEXT]", "\"read\" the clipboard's text, or \"write\" TEXT to it", NULL,
     run_clipboard},
    {0},
};
