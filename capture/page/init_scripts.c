#include "capture/page/init_scripts.h"

#include <string.h>

#include "capture/cdp/targets.h"
#include "capture/cdp/worker_start.h"
#include "util/files.h"
#include "util/mem.h"
#include "util/text.h"

#define LIMIT_BYTES ((size_t)16 << 20)

struct init_scripts {
    struct cdp *cdp;
    struct string_list sources;
};

static bool read_script(struct init_scripts *scripts, const char *path, struct error *err)
{
    struct buffer source = {0};
    bool ok = files_read_text(path, LIMIT_BYTES, &source, err);
    /* Stacks then name the file. */
    buffer_puts(&source, "\n//# sourceURL=");
    for (const char *at = strrchr(path, '/') ? strrchr(path, '/') + 1 : path; *at; at++)
        buffer_putc(&source, *at > ' ' && *at != '"' && *at != '\'' ? *at : '_');
    VECTOR_PUSH(&scripts->sources, buffer_release(&source));
    return ok || error_context(err, "--init-script");
}

struct init_scripts *init_scripts_open(const struct string_list *paths, struct error *err)
{
    struct init_scripts *scripts = xalloc(sizeof *scripts);
    for (size_t i = 0; i < paths->count; i++) {
        if (!read_script(scripts, paths->items[i], err)) {
            init_scripts_free(scripts);
            return NULL;
        }
    }
    return scripts;
}

void init_script_send(const struct cdp_event *attached, const char *source)
{
    const char *type = json_string(attached->params, "type", "");
    if (text_equals(type, "page") || text_equals(type, "iframe"))
        cdp_send(&attached->session, "Page.addScriptToEvaluateOnNewDocument", "{source:%s}",
                 source);
    else if (text_ends_with(type, "worker"))
        cdp_send(&attached->session, "Runtime.evaluate", "{expression:%s,silent:true}", source);
}

static void on_target(void *context, const struct cdp_event *event)
{
    const struct init_scripts *scripts = context;
    const char *type = json_string(event->params, "type", "");
    bool waits = text_equals(type, "worker") || text_equals(type, "shared_worker");
    if (waits && scripts->sources.count && json_bool(event->params, "isNew"))
        worker_start_request(&event->session);
    for (size_t i = 0; !waits && i < scripts->sources.count; i++)
        init_script_send(event, scripts->sources.items[i]);
}

static void on_worker_starting(void *context, const struct cdp_event *event)
{
    const struct init_scripts *scripts = context;
    for (size_t i = 0; i < scripts->sources.count; i++)
        cdp_send(&event->session, "Runtime.evaluate", "{expression:%s,silent:true}",
                 scripts->sources.items[i]);
}

void init_scripts_start(struct init_scripts *scripts, struct cdp *cdp)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target}, {WORKER_STARTING, on_worker_starting}, {0}};
    scripts->cdp = cdp;
    cdp_listen(cdp, NULL, handlers, scripts);
}

void init_scripts_free(struct init_scripts *scripts)
{
    if (!scripts)
        return;
    cdp_unlisten(scripts->cdp, scripts);
    string_list_free(&scripts->sources);
    free(scripts);
}
