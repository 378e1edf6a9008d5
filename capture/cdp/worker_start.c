#include "capture/cdp/worker_start.h"

#include "util/text.h"

#define FIRST_STATEMENT "scriptFirstStatement"

static void on_pause(void *context, const struct cdp_event *event)
{
    (void)context;
    if (!text_ends_with(json_string(event->params, "data.eventName", ""), FIRST_STATEMENT))
        return;
    cdp_send(&event->session, "EventBreakpoints.disable", "{}");
    cdp_emit(&event->session, WORKER_STARTING, "{}");
    cdp_send(&event->session, "Debugger.disable", "{}");
}

void worker_start_listen(struct cdp *cdp, void *context)
{
    static const struct cdp_handler handlers[] = {{"Debugger.paused", on_pause}, {0}};
    cdp_listen(cdp, NULL, handlers, context);
}

void worker_start_request(const struct cdp_session *worker)
{
    cdp_send(worker, "Debugger.enable", "{}");
    cdp_send(worker, "EventBreakpoints.setInstrumentationBreakpoint", "{eventName:%s}",
             FIRST_STATEMENT);
}
