#include "capture/page/conditions.h"

#include <string.h>

#include "capture/page/condition_options.h"
#include "capture/page/devices.h"
#include "capture/page/emulation.h"
#include "util/json_write.h"
#include "util/text.h"
#include "util/url.h"

/* What a frame or worker gets to confirm a change. One that is busy takes it on later. */
#define CONFIRMATION_US (2 * SECOND_US)

struct conditions {
    struct browser *browser;
    struct targets *targets;
    const struct target_scope *scope;
    struct page_options at_start;
    pthread_mutex_t changing;             /* held for a whole change; handlers never take it */
    VECTOR(struct option_values) changes; /* they own the strings of `options` */
    pthread_mutex_t lock;
    struct page_options *options;
    bool is_loaded;
};

/* Needs the lock. */
static struct emulation emulation_now(const struct conditions *conditions)
{
    struct emulation emulation = {*conditions->options, browser_version(conditions->browser)};
    if (!conditions->is_loaded && emulation.options.network == NETWORK_OFFLINE)
        emulation.options.network = NETWORK_ONLINE;
    return emulation;
}

static void on_target(void *context, const struct cdp_event *event)
{
    struct conditions *conditions = context;
    pthread_mutex_lock(&conditions->lock);
    struct emulation emulation = emulation_now(conditions);
    emulation_send(&emulation, NULL, &event->session, json_string(event->params, "type", ""));
    pthread_mutex_unlock(&conditions->lock);
}

struct conditions *conditions_new(struct browser *browser, struct targets *targets,
                                  const struct target_scope *scope, struct page_options *options)
{
    static const struct cdp_handler handlers[] = {{TARGET_ATTACHED, on_target}, {0}};
    struct conditions *conditions = xalloc(sizeof *conditions);
    *conditions = (struct conditions){.browser = browser,
                                      .targets = targets,
                                      .scope = scope,
                                      .at_start = *options,
                                      .changing = PTHREAD_MUTEX_INITIALIZER,
                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .options = options};
    cdp_listen(browser_cdp(browser), NULL, handlers, conditions);
    return conditions;
}

/* Permissions */

/* The members that say where a permission holds. Someone's own profile gives it to one site. */
static bool write_reach(const struct conditions *conditions, struct buffer *out, struct wait wait,
                        struct error *err)
{
    struct target window = targets_window(conditions->targets);
    const struct page_options *options = &conditions->at_start;
    if (*conditions->scope->context_id)
        json_write(out, ",browserContextId:%s", conditions->scope->context_id);
    if (!options->attach)
        return true;
    cJSON *result;
    if (!cdp_call(&window.session, wait, &result, err, "Target.getTargetInfo", "{}"))
        return false;
    char *origin = url_origin(json_string(result, "targetInfo.url", ""));
    if (options->external_tab)
        json_write(out, ",browserContextId:%s",
                   json_string(result, "targetInfo.browserContextId", ""));
    else
        json_write(out, ",origin:%s", origin ? origin : "about:blank");
    free(origin);
    cJSON_Delete(result);
    return true;
}

static bool set_permission(const struct conditions *conditions, const char *name,
                           const char *setting, struct wait wait, struct error *err)
{
    struct cdp_session root = cdp_session(browser_cdp(conditions->browser), "");
    struct buffer reach = {0};
    struct error failure = {0};
    bool ok = write_reach(conditions, &reach, wait, &failure) &&
              cdp_call(&root, wait, NULL, &failure, "Browser.setPermission",
                       "{permission:{name:%s,userVisibleOnly:true},setting:%s%p}", name, setting,
                       buffer_text(&reach));
    buffer_free(&reach);
    if (!ok && strstr(failure.message, "Invalid PermissionDescriptor"))
        return error_set(err, ERROR_USAGE,
                         "--grant takes a name of the Permissions API, such as geolocation, "
                         "notifications, clipboard-read, camera or microphone, not \"%s\"",
                         name);
    return error_forward(err, &failure);
}

static bool set_permissions(const struct conditions *conditions, const struct page_options *options,
                            const char *setting, struct wait wait, struct error *err)
{
    bool ok = !conditions_read_position(options->geolocation, &(struct position){0}, NULL) ||
              set_permission(conditions, "geolocation", setting, wait, err);
    for (size_t i = 0; ok && i < options->grants.count; i++)
        ok = set_permission(conditions, options->grants.items[i], setting, wait, err);
    return ok;
}

/* Changes */

/* Only the browser knows the zones, and it tells only by taking one on in place of none. */
static bool check_timezone(const struct conditions *conditions, const char *zone, struct wait wait,
                           struct error *err)
{
    struct target window = targets_window(conditions->targets);
    struct error failure = {0};
    if (zone)
        cdp_send(&window.session, "Emulation.setTimezoneOverride", "{timezoneId:''}");
    if (zone &&
        !cdp_call(&window.session, wait, NULL, &failure, "Emulation.setTimezoneOverride",
                  "{timezoneId:%s}", zone) &&
        strstr(failure.message, "Invalid timezone"))
        return error_set(err, ERROR_USAGE,
                         "--timezone must be a zone such as Europe/Berlin or UTC, not \"%s\"",
                         zone);
    return error_forward(err, &failure);
}

/* A browser that is too old for these commands must not seem to be throttled. */
static bool check_network(const struct conditions *conditions, enum network_profile network,
                          struct wait wait, struct error *err)
{
    struct target window = targets_window(conditions->targets);
    return network == NETWORK_ONLINE ||
           emulation_try_network(network, &window.session, wait, err) ||
           error_context(err, "--network needs a recent Chromium");
}

bool conditions_start(struct conditions *conditions, struct wait wait, struct error *err)
{
    const struct page_options *options = &conditions->at_start;
    enum network_profile network = options->network;
    return check_timezone(conditions, options->timezone, wait, err) &&
           (network == NETWORK_OFFLINE || check_network(conditions, network, wait, err)) &&
           set_permissions(conditions, options, "granted", wait, err);
}

/* Needs `changing`. */
static void switch_to(struct conditions *conditions, const struct page_options *options,
                      struct wait wait)
{
    pthread_mutex_lock(&conditions->lock);
    struct emulation before = emulation_now(conditions);
    conditions_copy(conditions->options, options);
    conditions->is_loaded = true;
    struct emulation after = emulation_now(conditions);
    pthread_mutex_unlock(&conditions->lock);

    size_t count;
    struct target *all = targets_list(conditions->targets, &count);
    bool resizes =
        memcmp(&before.options.viewport, &options->viewport, sizeof options->viewport) != 0;
    for (size_t i = 0; resizes && i < count; i++)
        cdp_emit(&all[i].session, VIEWPORT_CHANGED, "{width:%d,height:%d}", options->viewport.width,
                 options->viewport.height);
    bool *is_changed = xalloc(count + 1);
    for (size_t i = 0; i < count; i++)
        is_changed[i] = emulation_send(&after, &before, &all[i].session, all[i].type);
    wait = wait_within(wait, CONFIRMATION_US);
    for (size_t i = 0; i < count; i++) {
        if (is_changed[i])
            cdp_call(&all[i].session, wait, NULL, NULL, "Runtime.evaluate", "{expression:'0'}");
    }
    free(is_changed);
    free(all);
}

void conditions_page_loaded(struct conditions *conditions, struct wait wait)
{
    pthread_mutex_lock(&conditions->changing);
    struct page_options options = conditions_current(conditions);
    switch_to(conditions, &options, wait);
    pthread_mutex_unlock(&conditions->changing);
}

/* Needs `changing`. */
static const struct option_values *keep(struct conditions *conditions,
                                        const struct option_values *changes)
{
    struct option_values copy;
    option_values_init(&copy, &condition_option_group);
    char *text = xasprintf("{%s}", buffer_text(&changes->as_json));
    cJSON *given = json_parse(text, strlen(text));
    const cJSON *member;
    cJSON_ArrayForEach (member, given) {
        const struct option *row = option_find(copy.group, member->string);
        if (row)
            option_set_json(&copy, row, member, row->name, NULL);
    }
    cJSON_Delete(given);
    free(text);
    VECTOR_PUSH(&conditions->changes, copy);
    return &conditions->changes.items[conditions->changes.count - 1];
}

static bool change_permissions(const struct conditions *conditions,
                               const struct page_options *before, const struct page_options *after,
                               struct wait wait, struct error *err)
{
    if (before->grants.items == after->grants.items &&
        !before->geolocation == !after->geolocation &&
        text_equals(before->geolocation, "none") == text_equals(after->geolocation, "none"))
        return true;
    set_permissions(conditions, before, "prompt", wait, NULL);
    if (set_permissions(conditions, after, "granted", wait, err))
        return true;
    set_permissions(conditions, after, "prompt", wait, NULL);
    set_permissions(conditions, before, "granted", wait, NULL);
    return false;
}

bool conditions_change(struct conditions *conditions, const struct option_values *changes,
                       bool reset, struct wait wait, struct error *err)
{
    pthread_mutex_lock(&conditions->changing);
    struct page_options before = conditions_current(conditions);
    struct page_options after = reset ? conditions->at_start : before;
    conditions_merge(&after, keep(conditions, changes));
    bool keeps_zone = after.timezone == before.timezone;
    bool ok =
        conditions_check(&after, err) &&
        (keeps_zone || check_timezone(conditions, after.timezone, wait, err)) &&
        change_permissions(conditions, &before, &after, wait, err) &&
        (after.network == before.network || check_network(conditions, after.network, wait, err));
    if (!ok && !keeps_zone)
        check_timezone(conditions, before.timezone ? before.timezone : "", wait, NULL);
    if (ok) {
        switch_to(conditions, &after, wait);
        struct target window = targets_window(conditions->targets);
        cdp_emit(&window.session, CONDITIONS_CHANGED, "{%p}", buffer_text(&changes->as_json));
    }
    pthread_mutex_unlock(&conditions->changing);
    return ok;
}

struct page_options conditions_current(struct conditions *conditions)
{
    pthread_mutex_lock(&conditions->lock);
    struct page_options options = *conditions->options;
    pthread_mutex_unlock(&conditions->lock);
    return options;
}

cJSON *conditions_describe(struct conditions *conditions)
{
    struct page_options options = conditions_current(conditions);
    return conditions_value(&options);
}

void conditions_free(struct conditions *conditions)
{
    if (!conditions)
        return;
    cdp_unlisten(browser_cdp(conditions->browser), conditions);
    conditions_copy(conditions->options, &conditions->at_start);
    for (size_t i = 0; i < conditions->changes.count; i++)
        option_values_free(&conditions->changes.items[i]);
    free(conditions->changes.items);
    free(conditions);
}
