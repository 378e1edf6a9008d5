#include "capture/run/replay.h"

#include <math.h>
#include <string.h>

#include "capture/page/condition_options.h"
#include "capture/run/replay_plan.h"
#include "capture/run/replay_steps.h"
#include "util/embed.h"
#include "util/js_module.h"
#include "util/json_write.h"
#include "util/outfile.h"
#include "util/text.h"
#include "util/url.h"

EMBED(replay_storage_source, "capture/run/replay_storage.js");

#define LONGEST_PAUSES_S (24 * 3600)

static bool is_at(const char *url, const char *origin)
{
    char *own = url_origin(url);
    bool is_same = text_equals(own, origin);
    free(own);
    return is_same;
}

static const char *start_url(const struct replay_plan *plan)
{
    return json_string(plan->steps->child, "url", "");
}

/* The app is where the recording ended: its first address may have led on, as from http to https.
 */
static char *app_origin(const struct replay_plan *plan)
{
    const struct string_list *visits = &plan->visits;
    return url_origin(visits->count ? visits->items[visits->count - 1] : start_url(plan));
}

/* The path, query and fragment at which the app was first opened. */
static char *start_route(const struct replay_plan *plan, const char *origin)
{
    const char *first = start_url(plan);
    for (size_t i = 0; i < plan->visits.count && !is_at(first, origin); i++)
        first = plan->visits.items[i];
    const char *route = strstr(first, "//") ? strstr(first, "//") + 2 : "";
    route += strcspn(route, "/?#");
    return xasprintf("/%s", route + strspn(route, "/\\"));
}

static bool write_storage_script(const struct replay_plan *plan,
                                 const struct replayed_bundle *bundle, const char *path,
                                 struct error *err)
{
    struct string_list origins = {0};
    for (size_t i = 0; i < plan->visits.count; i++) {
        char *origin = url_origin(plan->visits.items[i]);
        if (origin && (!origins.count || !text_equals(origin, origins.items[origins.count - 1])))
            VECTOR_PUSH(&origins, origin);
        else
            free(origin);
    }
    struct buffer script = {0};
    buffer_puts(&script, "try { (() => {\n");
    js_module_append(&script, replay_storage_source);
    buffer_puts(&script, "restoreStorage(");
    json_write(&script, "%p,%s,", plan->storage, bundle->has_app ? bundle->origin : NULL);
    string_list_write(&script, &origins);
    buffer_puts(&script, ");})(); } catch {}");
    bool ok = outfile_save(path, script.data, script.size, err);
    buffer_free(&script);
    string_list_free(&origins);
    return ok;
}

/* The page opens at the first step's address, which leaves that step nothing but its number. */
static struct user_script make_flow(const struct replay_plan *plan)
{
    struct buffer code = {0};
    json_write(&code, "[{type:'mark',name:'opened'}");
    for (const cJSON *step = plan->steps->child->next; step; step = step->next) {
        buffer_putc(&code, ',');
        json_write_tree(&code, step);
    }
    buffer_putc(&code, ']');
    return (struct user_script){
        .code = buffer_release(&code), .name = xstrdup("steps.json"), .folder = xstrdup("")};
}

static bool run_plan(const struct replay_plan *plan, struct page_options options,
                     struct run_request request, struct run_result *result)
{
    char *origin = app_origin(plan);
    char *route = start_route(plan, origin);
    char *storage_script = xasprintf("%s/storage.js", plan->folder.path);
    struct replayed_bundle bundle = {origin ? origin : "",
                                     options.url || options.root || options.config};
    struct string_list init_scripts = {0};
    if (plan->storage)
        VECTOR_PUSH(&init_scripts, xstrdup(storage_script));
    for (size_t i = 0; i < options.init_scripts.count; i++)
        VECTOR_PUSH(&init_scripts, xstrdup(options.init_scripts.items[i]));
    options.init_scripts = init_scripts;
    options.replay_har = plan->har_path;
    options.replayed_bundle = &bundle;
    options.download_dir = options.download_dir ?: plan->folder.path;
    if (bundle.has_app)
        options.path = options.path ?: route;
    else
        options.url = (char *)start_url(plan);
    struct user_script flow = make_flow(plan);
    request.script = &flow;
    request.verdict = plan->verdict;
    bool ok =
        (!plan->storage || write_storage_script(plan, &bundle, storage_script, &result->error)) &&
        run_once(&options, &request, result);
    user_script_free(&flow);
    string_list_free(&init_scripts);
    free(storage_script);
    free(route);
    free(origin);
    return ok;
}

bool replay_bundle(const char *path, struct option_values *page, const struct run_request *request,
                   bool has_timeout, struct run_result *result)
{
    const struct page_options *options = page->fields;
    if (options->browser_ws_endpoint)
        return error_set(&result->error, ERROR_USAGE,
                         "a replay needs a browser of its own, whose network it can close");
    struct replay_plan plan = {0};
    bool ok = replay_plan_read(&plan, path, &result->error);
    if (ok) {
        conditions_restore(page, plan.conditions);
        struct shared_options shared = *request->shared;
        double pauses_s =
            has_timeout ? 0 : fmin(replay_steps_seconds(plan.steps), LONGEST_PAUSES_S);
        shared.timeout_us += (int64_t)(pauses_s * SECOND_US);
        struct run_request extended = *request;
        extended.shared = &shared;
        ok = run_plan(&plan, *options, extended, result);
    }
    replay_plan_free(&plan);
    return ok;
}
