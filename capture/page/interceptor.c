#include "capture/page/interceptor.h"

#include "capture/app/app.h"
#include "capture/cdp/targets.h"
#include "util/json_write.h"
#include "util/text.h"

struct interceptor {
    struct cdp *cdp;
    enum interception what;
    struct buffer params; /* of Fetch.enable */
    VECTOR(struct interception_rule) rules;
};

static void write_params(struct buffer *out, enum interception what)
{
    static const char *const all_but_scripts[] = {"Document", "Stylesheet", "Image", "Media",
                                                  "Font",     "XHR",        "Fetch", "Other"};
    json_write(out, "{handleAuthRequests:%i,patterns:[{urlPattern:%s,resourceType:'Script'}",
               what != INTERCEPT_OURS, "*" APP_RESERVED_PATH "*");
    if (what == INTERCEPT_ALL)
        json_write(out, ",{}");
    if (what == INTERCEPT_MOST) {
        for (size_t i = 0; i < COUNT_OF(all_but_scripts); i++)
            json_write(out, ",{resourceType:%s}", all_but_scripts[i]);
        json_write(out, ",{urlPattern:%s},{urlPattern:%s}", "https://*", "http://localhost*");
    }
    json_write(out, "]}");
}

static void on_target(void *context, const struct cdp_event *event)
{
    const struct interceptor *interceptor = context;
    const char *type = json_string(event->params, "type", "");
    /* The requests of other workers come through their frame's session. */
    bool has_own_requests = text_equals(type, "page") || text_equals(type, "iframe") ||
                            text_equals(type, "service_worker") ||
                            text_equals(type, "shared_worker");
    if (has_own_requests && interceptor->what != INTERCEPT_OURS)
        cdp_send(&event->session, "Fetch.enable", "%p", interceptor->params.data);
}

static void on_request(void *context, const struct cdp_event *event)
{
    const struct interceptor *interceptor = context;
    for (size_t i = 0; i < interceptor->rules.count; i++) {
        const struct interception_rule *rule = &interceptor->rules.items[i];
        if (rule->answer(rule->context, event))
            return;
    }
    cdp_send(&event->session, "Fetch.continueRequest", "{requestId:%s}",
             json_string(event->params, "requestId", ""));
}

struct interceptor *interceptor_new(struct cdp *cdp, enum interception what)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target},
        {"Fetch.requestPaused", on_request},
        {0},
    };
    struct interceptor *interceptor = xalloc(sizeof *interceptor);
    *interceptor = (struct interceptor){.cdp = cdp, .what = what};
    write_params(&interceptor->params, what);
    cdp_listen(cdp, NULL, handlers, interceptor);
    return interceptor;
}

void interceptor_add_rule(struct interceptor *interceptor, struct interception_rule rule)
{
    VECTOR_PUSH(&interceptor->rules, rule);
}

bool interceptor_enable(const struct interceptor *interceptor, const struct cdp_session *window,
                        struct wait wait, struct error *err)
{
    return interceptor->what != INTERCEPT_OURS ||
           cdp_call(window, wait, NULL, err, "Fetch.enable", "%p", interceptor->params.data);
}

void interceptor_free(struct interceptor *interceptor)
{
    if (!interceptor)
        return;
    cdp_unlisten(interceptor->cdp, interceptor);
    buffer_free(&interceptor->params);
    free(interceptor->rules.items);
    free(interceptor);
}
