#include "capture/engine/logs.h"

#include <string.h>

#include "capture/app/script.h"
#include "capture/cdp/targets.h"
#include "capture/engine/remote_value.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"

EMBED(console_source, "capture/engine/console.js");

struct route {
    char *run_id;
    struct journal *journal;
};

struct logs {
    struct cdp *cdp;
    struct journal *owner;
    pthread_mutex_t lock;
    VECTOR(struct route) routes;
};

/* The journal of the innermost script on a stack, or else the owner's. Needs the lock. */
static struct journal *find_journal(const struct logs *logs, const cJSON *stack)
{
    for (; stack; stack = json_get(stack, "parent")) {
        const cJSON *frames = json_get(stack, "callFrames");
        const cJSON *frame;
        cJSON_ArrayForEach (frame, frames) {
            const char *mark = strstr(json_string(frame, "url", ""), SCRIPT_URL_MARK);
            if (!mark)
                continue;
            for (size_t i = 0; i < logs->routes.count; i++) {
                if (text_starts_with(mark + strlen(SCRIPT_URL_MARK), logs->routes.items[i].run_id))
                    return logs->routes.items[i].journal;
            }
        }
    }
    return logs->owner;
}

void logs_add(struct logs *logs, const struct cdp_session *session, const char *type,
              const char *text, const cJSON *stack)
{
    pthread_mutex_lock(&logs->lock);
    journal_write(find_journal(logs, stack), JOURNAL_LOG, "[%s] %s", type, text);
    pthread_mutex_unlock(&logs->lock);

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

struct logs *logs_new(struct cdp *cdp, struct journal *owner)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target},
        {"Runtime.consoleAPICalled", on_console},
        {"Runtime.exceptionThrown", on_exception},
        {0},
    };
    struct logs *logs = xalloc(sizeof *logs);
    *logs = (struct logs){cdp, owner, PTHREAD_MUTEX_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, logs);
    return logs;
}

void logs_route(struct logs *logs, const char *run_id, struct journal *journal)
{
    pthread_mutex_lock(&logs->lock);
    VECTOR_PUSH(&logs->routes, (struct route){xstrdup(run_id), journal});
    pthread_mutex_unlock(&logs->lock);
}

void logs_unroute(struct logs *logs, const char *run_id)
{
    pthread_mutex_lock(&logs->lock);
    for (size_t i = logs->routes.count; i-- > 0;) {
        if (text_equals(logs->routes.items[i].run_id, run_id)) {
            free(logs->routes.items[i].run_id);
            logs->routes.items[i] = logs->routes.items[--logs->routes.count];
        }
    }
    pthread_mutex_unlock(&logs->lock);
}

void logs_free(struct logs *logs)
{
    if (!logs)
        return;
    cdp_unlisten(logs->cdp, logs);
    free(logs->routes.items);
    free(logs);
}
