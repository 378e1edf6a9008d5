/* Going to a page. */
#include "capture/page/navigation.h"
#include "capture/redact/redactor.h"
#include "capture/verbs/action.h"
#include "util/text.h"
#include "util/url.h"

static bool navigate(struct action *action, const char *url, struct error *err)
{
    struct target window = verb_window(action->call);
    bool complete;
    if (!navigation_go(&window, url, page_options(action->call->page)->url, action->patience,
                       &complete, err)) {
        char *shown = redact_url(url ? url : "the page again", REDACTED);
        error_prefix(err, "opening %s", shown);
        free(shown);
        return false;
    }
    if (!complete)
        buffer_puts(&action->remarks, "the page is still loading something\n");
    return true;
}

/* A route of an app that we serve means what it does to --path. The caller frees the URL. */
static char *resolve(const struct action *action, const char *reference)
{
    struct page *page = action->call->page;
    if (!page_options(page)->url && reference[0] == '/' && reference[1] != '/')
        return app_route_url(page_app(page), reference);
    struct cdp_session browser = cdp_session(page_cdp(page), "");
    cJSON *info;
    cdp_call(&browser, action->patience, &info, NULL, "Target.getTargetInfo", "{targetId:%s}",
             verb_window(action->call).id);
    const char *here = json_string(info, "targetInfo.url", "");
    char *url = url_resolve(text_starts_with(here, "http") ? here : page_app(page)->url, reference);
    cJSON_Delete(info);
    return url;
}

bool act_goto(struct action *action, struct error *err)
{
    const char *reference = action->call->operands.items[0];
    char *url = resolve(action, reference);
    buffer_puts(&action->about, reference);
    bool ok = navigate(action, url, err);
    free(url);
    return ok;
}

bool act_reload(struct action *action, struct error *err)
{
    return navigate(action, NULL, err);
}

static bool travel(struct action *action, int distance, struct error *err)
{
    struct target window = verb_window(action->call);
    return navigation_travel(&window, distance, action->patience, err);
}

bool act_back(struct action *action, struct error *err)
{
    return travel(action, -1, err);
}

bool act_forward(struct action *action, struct error *err)
{
    return travel(action, 1, err);
}
