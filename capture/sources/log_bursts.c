#include "capture/sources/log_bursts.h"

#include "capture/page/remote_value.h"
#include "util/mem.h"
#include "util/text.h"

#define END_BURSTS "globalThis[Symbol.for('tabcap.console')].endBursts('%s')"

static void on_console(void *context, const struct cdp_event *event)
{
    struct log_bursts *bursts = context;
    cJSON_Delete(bursts->last_stack);
    bursts->last_stack = cJSON_Duplicate(json_get(event->params, "stackTrace"), true);
}

/* The payload is a JSON array of types and texts in turn. */
static void on_burst(void *context, const struct cdp_event *event)
{
    const struct log_bursts *bursts = context;
    if (!text_equals(json_string(event->params, "name", ""), bursts->binding))
        return;
    cJSON *lines = remote_parse_payload(event->params);
    for (const cJSON *type = cJSON_GetArrayItem(lines, 0);
         cJSON_IsString(type) && cJSON_IsString(type->next); type = type->next->next)
        logs_add(bursts->logs, &event->session, type->valuestring, type->next->valuestring,
                 bursts->last_stack);
    cJSON_Delete(lines);
}

void log_bursts_start(struct log_bursts *bursts, const struct capture *capture, const char *binding)
{
    static const struct cdp_handler handlers[] = {
        {"Runtime.consoleAPICalled", on_console},
        {"Runtime.bindingCalled", on_burst},
        {0},
    };
    const struct page *page = capture->page;
    if (capture->run->evidence)
        return;
    *bursts = (struct log_bursts){binding, page_session(page), page_logs(page)};
    cdp_listen(page_cdp(page), bursts->session.id, handlers, bursts);
    cdp_send(&bursts->session, "Runtime.addBinding", "{name:%s}", binding);
}

void log_bursts_stop(struct log_bursts *bursts)
{
    if (!bursts->binding)
        return;
    char *expression = xasprintf(END_BURSTS, bursts->binding);
    struct cdp_request *ending =
        cdp_begin(&bursts->session, "Runtime.evaluate", "{expression:%s}", expression);
    cdp_send(&bursts->session, "Runtime.removeBinding", "{name:%s}", bursts->binding);
    cdp_await(ending, wait_for(PAGE_PATIENCE_US), NULL, NULL);
    cdp_unlisten(bursts->session.cdp, bursts);
    cJSON_Delete(bursts->last_stack);
    free(expression);
}
