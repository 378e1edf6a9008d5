#include "capture/page/logs.h"

#include <string.h>

#include "capture/cdp/targets.h"
#include "capture/page/remote_value.h"
#include "capture/page/requests.h"
#include "capture/redact/redactor.h"
#include "trace/har_summary.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"

#define MAX_URL_BYTES 2000

EMBED(console_source, "capture/page/console.js");

struct logs {
    struct cdp *cdp;
    struct log_router *router;
};

void logs_add(struct logs *logs, const struct cdp_session *session, const char *type,
              const char *text, const cJSON *stack)
{
    char *line = xasprintf("[%s] %s", type, text);
    log_router_write(logs->router, session, line, stack);
    free(line);

    struct buffer frames = {0};
    json_write_tree(&frames, stack);
    cdp_emit(session, LOG_LINE, "{type:%s,text:%s,stackTrace:%p}", type, text, frames.data);
    buffer_free(&frames);
}

static void on_console(void *context, const struct cdp_event *event)
{
    const char *type = json_string(event->params, "type", "log");
    const cJSON *arguments = json_get(event->params, "args");
    struct buffer text = {0};
    const cJSON *argument;
    cJSON_ArrayForEach (argument, arguments) {
        if (argument != arguments->child)
            buffer_putc(&text, ' ');
        remote_value_append(&text, argument);
    }
    if (!text_equals(type, "debug") || !text_starts_with(text.data, "[vite] "))
        logs_add(context, &event->session, type, buffer_text(&text),
                 json_get(event->params, "stackTrace"));
    buffer_free(&text);
}

static void on_exception(void *context, const struct cdp_event *event)
{
    const cJSON *details = json_get(event->params, "exceptionDetails");
    struct buffer text = {0};
    remote_exception_append_message(&text, details);
    logs_add(context, &event->session, "page error", buffer_text(&text),
             json_get(details, "stackTrace"));
    buffer_free(&text);
}

static void on_target(void *context, const struct cdp_event *event)
{
    (void)context;
    const char *type = json_string(event->params, "type", "");
    cdp_send(&event->session, "Runtime.enable", "{}");
    if (text_equals(type, "page") || text_equals(type, "iframe"))
        cdp_send(&event->session, "Page.addScriptToEvaluateOnNewDocument", "{source:%s}",
                 console_source);
    /* For a worker, and for a document that is there already. */
    cdp_send(&event->session, "Runtime.evaluate", "{expression:%s}", console_source);
}

static void add_request_line(struct logs *logs, const struct cdp_event *event, const char *type,
                             const char *reason)
{
    char *url = redact_url(json_string(event->params, "url", ""), REDACTED);
    char *text = xasprintf("%.*s%s%s", (int)text_cut(url, strlen(url), MAX_URL_BYTES), url,
                           reason ? " " : "", reason ? reason : "");
    logs_add(logs, &event->session, type, text, NULL);
    free(text);
    free(url);
}

static void on_answered(void *logs, const struct cdp_event *event)
{
    double status = json_number(event->params, "status", 0);
    if (status < 400)
        return;
    char *type = xasprintf("http %.0f", status);
    add_request_line(logs, event, type, NULL);
    free(type);
}

static void on_ended(void *logs, const struct cdp_event *event)
{
    double status = json_number(event->params, "status", 0);
    const char *failure = json_string(event->params, "failure", NULL);
    if (status < 400 && har_broke_off(status, failure))
        add_request_line(logs, event, "request failed", failure);
}

struct logs *logs_new(struct cdp *cdp, struct log_queue *owner)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target},
        {"Runtime.consoleAPICalled", on_console},
        {"Runtime.exceptionThrown", on_exception},
        {REQUEST_ANSWERED, on_answered},
        {REQUEST_ENDED, on_ended},
        {0},
    };
    struct logs *logs = xalloc(sizeof *logs);
    *logs = (struct logs){cdp, log_router_new(owner)};
    cdp_listen(cdp, NULL, handlers, logs);
    return logs;
}

struct log_router *logs_router(const struct logs *logs)
{
    return logs->router;
}

void logs_free(struct logs *logs)
{
    if (!logs)
        return;
    cdp_unlisten(logs->cdp, logs);
    log_router_free(logs->router);
    free(logs);
}
