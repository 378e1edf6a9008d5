#include "capture/verbs/mark.h"

#include "capture/verbs/verb.h"
#include "util/json_write.h"

/* The page's own mark is the one that a trace shows. */
static bool run_mark(struct verb_call *call, struct error *err)
{
    const char *name = call->operands.items[0];
    struct cdp_session window = verb_window(call).session;
    struct buffer code = {0};
    buffer_puts(&code, "void performance.mark(");
    json_write(&code, "%s", name);
    buffer_puts(&code, ")");
    cdp_emit(&window, MARK_MADE, "{name:%s}", name);
    bool ok =
        cdp_call(&window, call->wait, NULL, err, "Runtime.evaluate", "{expression:%s}", code.data);
    buffer_free(&code);
    buffer_printf(&call->text, "mark %s\n", name);
    return ok;
}

const struct verb mark_verbs[] = {
    {"mark", "NAME", "name this moment in the video, the trace and the timeline", NULL, run_mark},
    {0},
};
