#include "capture/page/injection.h"

#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "capture/page/reader_script.h"
#include "util/js_module.h"
#include "util/json_write.h"
#include "util/text.h"

#define LEAVE_US SECOND_US
#define ADD_SCRIPT "Page.addScriptToEvaluateOnNewDocument"

struct injected {
    struct cdp_session session;
    struct cdp_request *beginning;
    struct cdp_request *ending;
};

struct injection {
    char id[32];
    char *begin_source;
    char *end_source;
    struct cdp *cdp;
    pthread_mutex_t lock;
    VECTOR(struct injected) targets;
};

static char *compose(const char *source, const char *name, const char *id, const char *settings)
{
    struct buffer arguments = {0};
    json_write(&arguments, "%s,%p", id, settings);
    char *text = xasprintf("%s\nglobalThis[Symbol.for('%s')](%s);", source, name, arguments.data);
    buffer_free(&arguments);
    return text;
}

struct injection *injection_new(const char *name, const char *source, const char *settings)
{
    struct injection *injection = xalloc(sizeof *injection);
    *injection = (struct injection){.lock = PTHREAD_MUTEX_INITIALIZER};
    unsigned tag = 0;
    if (getentropy(&tag, sizeof tag) != 0)
        abort();
    snprintf(injection->id, sizeof injection->id, "__tabcap%08x", tag);
    injection->begin_source = compose(source, name, injection->id, settings);
    injection->end_source = compose(source, name, injection->id, NULL);
    return injection;
}

struct injection *injection_new_with_fields(const char *name, const char *source,
                                            const char *settings)
{
    struct buffer script = {0};
    buffer_printf(&script, "if (!globalThis[Symbol.for('%s')]) (() => {\n", name);
    reader_script_append_secret_fields(&script);
    js_module_append(&script, source);
    buffer_printf(&script, "})();\n//# sourceURL=tabcap://%s.js\n", strchr(name, '.') + 1);
    struct injection *injection = injection_new(name, script.data, settings);
    buffer_free(&script);
    return injection;
}

const char *injection_id(const struct injection *injection)
{
    return injection->id;
}

/* Unlike Runtime.evaluate, this reaches all the frames of a target. */
static struct cdp_request *add_script(const struct cdp_session *session, const char *source)
{
    return cdp_begin(session, ADD_SCRIPT, "{source:%s,runImmediately:true}", source);
}

static void inject(struct injection *injection, const struct cdp_session *session, const char *type)
{
    bool wanted = text_equals(type, "page") || text_equals(type, "iframe");
    pthread_mutex_lock(&injection->lock);
    for (size_t i = 0; i < injection->targets.count; i++)
        wanted &= !text_equals(injection->targets.items[i].session.id, session->id);
    if (wanted) {
        cdp_send(session, "Runtime.addBinding", "{name:%s}", injection->id);
        VECTOR_PUSH(&injection->targets,
                    (struct injected){*session, add_script(session, injection->begin_source)});
    }
    pthread_mutex_unlock(&injection->lock);
}

static void on_target(void *context, const struct cdp_event *event)
{
    inject(context, &event->session, json_string(event->params, "type", ""));
}

void injection_start(struct injection *injection, struct page *page)
{
    static const struct cdp_handler handlers[] = {{TARGET_ATTACHED, on_target}, {0}};
    injection->cdp = page_cdp(page);
    cdp_listen(page_cdp(page), NULL, handlers, injection);
    size_t count;
    struct target *targets = targets_list(page_targets(page), &count);
    for (size_t i = 0; i < count; i++)
        inject(injection, &targets[i].session, targets[i].type);
    free(targets);
}

static void remove_script(const struct cdp_session *session, struct cdp_request *added,
                          struct wait wait)
{
    cJSON *result;
    if (cdp_await(added, wait, &result, NULL))
        cdp_send(session, "Page.removeScriptToEvaluateOnNewDocument", "{identifier:%s}",
                 json_string(result, "identifier", ""));
    cJSON_Delete(result);
}

void injection_stop(struct injection *injection)
{
    cdp_unlisten(injection->cdp, injection);
    struct injected *targets = injection->targets.items;
    for (size_t i = 0; i < injection->targets.count; i++)
        targets[i].ending = add_script(&targets[i].session, injection->end_source);
    struct wait wait = wait_for(LEAVE_US);
    for (size_t i = 0; i < injection->targets.count; i++) {
        remove_script(&targets[i].session, targets[i].beginning, wait);
        remove_script(&targets[i].session, targets[i].ending, wait);
        cdp_send(&targets[i].session, "Runtime.removeBinding", "{name:%s}", injection->id);
    }
}

void injection_free(struct injection *injection)
{
    if (!injection)
        return;
    free(injection->targets.items);
    free(injection->begin_source);
    free(injection->end_source);
    free(injection);
}
