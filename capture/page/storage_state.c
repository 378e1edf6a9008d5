#include "capture/page/storage_state.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "capture/net/endpoint.h"
#include "capture/net/host_rules.h"
#include "capture/page/local_storage.h"
#include "capture/page/storage_file.h"
#include "capture/page/stored_cookies.h"
#include "util/intern.h"
#include "util/json_write.h"
#include "util/outfile.h"
#include "util/text.h"
#include "util/url.h"

#define STEP_US (15 * SECOND_US)

struct storage_state {
    const struct page_options *options;
    struct log_queue *log_queue;
    struct storage_file file;
    struct stored_cookies cookies;
    struct outfile *out;
    struct targets *targets;
    struct cdp_session root;
    char *own_origin;
    char *current_origin;  /* of an attached tab, when it is saved */
    struct intern origins; /* those to save; the handler's while it listens */
};

/* The file is as good as a password. */
static bool open_private(struct storage_state *state, const char *path, struct error *err)
{
    state->out = outfile_open(path, OUTFILE_PLAIN, err);
    if (!state->out)
        return false;
    return outfile_is_stream(state->out) || chmod(outfile_temporary_path(state->out), 0600) == 0 ||
           error_errno(err, ERROR_SYSTEM, errno, "cannot make %s private", path);
}

struct storage_state *storage_state_open(const struct page_options *options,
                                         struct log_queue *log_queue, struct error *err)
{
    struct storage_state *state = xalloc(sizeof *state);
    *state = (struct storage_state){options, log_queue};
    if ((!options->storage_state || storage_file_read(&state->file, options->storage_state, err)) &&
        (!options->save_storage_state || open_private(state, options->save_storage_state, err)))
        return state;
    storage_state_free(state);
    return NULL;
}

static void note_origin(struct storage_state *state, const char *url)
{
    char *origin = url && text_starts_with(url, "http") ? url_origin(url) : NULL;
    if (origin)
        intern_add(&state->origins, origin, strlen(origin));
    free(origin);
}

static void on_navigated(void *context, const struct cdp_event *event)
{
    if (!json_get(event->params, "frame.parentId"))
        note_origin(context, json_string(event->params, "frame.url", NULL));
}

/* The caller frees it. */
static char *host_of(const char *origin)
{
    struct endpoint endpoint = {0};
    char *host = xstrdup(endpoint_parse(&endpoint, origin, NULL) ? endpoint.host : "");
    endpoint_free(&endpoint);
    return host;
}

/* Restoring */

static void move_to_own_origin(struct storage_state *state)
{
    bool moved = false;
    for (size_t i = 0; !moved && i < state->file.origins.count; i++) {
        char **origin = &state->file.origins.items[i].origin;
        char *host = host_of(*origin);
        moved = host_is_loopback(host);
        if (moved)
            xstrset(origin, state->own_origin);
        free(host);
    }
}

static bool restore_origins(struct storage_state *state, struct wait wait, struct error *err)
{
    struct storage_tab tab = {state->targets};
    bool ok = true;
    for (size_t i = 0; ok && i < state->file.origins.count; i++) {
        const struct stored_origin *stored = &state->file.origins.items[i];
        if (text_equals(stored->items, "[]"))
            continue;
        note_origin(state, stored->origin);
        ok = (storage_tab_visit(&tab, stored->origin, wait, err) &&
              local_storage_update(&tab.session, stored->origin, stored->items, wait, NULL, err)) ||
             error_context(err, "the local storage of %s", stored->origin);
    }
    storage_tab_close(&tab);
    return ok;
}

bool storage_state_restore(struct storage_state *state, struct targets *targets,
                           const char *own_url, struct wait wait, struct error *err)
{
    static const struct cdp_handler handlers[] = {{"Page.frameNavigated", on_navigated}, {0}};
    state->targets = targets;
    state->root = cdp_session(targets_window(targets).session.cdp, "");
    if (own_url) {
        state->own_origin = url_origin(own_url);
        note_origin(state, own_url);
        move_to_own_origin(state);
    }
    const char *path = state->options->storage_state;
    for (uint32_t i = 0; i < intern_count(&state->file.skipped_parts); i++)
        log_queue_write(state->log_queue, LINE_NOTE,
                        "\"%s\" in %s is not restored: only cookies and localStorage are",
                        intern_key(&state->file.skipped_parts, i, NULL), path);
    state->cookies = (struct stored_cookies){state->file.cookies, .for_own_server = own_url};
    struct target window = targets_window(targets);
    if (!stored_cookies_restore(&state->cookies, &window.session, state->log_queue, wait, err) ||
        !restore_origins(state, wait, err))
        return error_context(err, "restoring %s", path);
    if (state->out)
        cdp_listen(state->root.cdp, NULL, handlers, state);
    return true;
}

/* Saving */

static bool is_for_visited_host(const struct storage_state *state, const char *domain)
{
    bool found = false;
    for (uint32_t i = 0; !found && i < intern_count(&state->origins); i++) {
        char *host = host_of(intern_key(&state->origins, i, NULL));
        found = *domain == '.' ? text_ends_with(host, domain) || text_equals(host, domain + 1)
                               : text_equals(host, domain);
        free(host);
    }
    return found;
}

/* A document does not wait for the browser to take a cookie that it sets, but it does when it
 * reads. */
static void flush_cookies(const struct storage_state *state)
{
    struct wait wait = wait_for(SECOND_US);
    size_t count;
    struct target *all = targets_list(state->targets, &count);
    for (size_t i = 0; i < count; i++) {
        if (text_equals(all[i].type, "page") || text_equals(all[i].type, "iframe"))
            cdp_call(&all[i].session, wait, NULL, NULL, "Runtime.evaluate",
                     "{expression:'void document.cookie',silent:true}");
    }
    free(all);
}

static bool write_cookies(struct storage_state *state, struct buffer *out, struct error *err)
{
    flush_cookies(state);
    struct target window = targets_window(state->targets);
    cJSON *result;
    bool ok =
        cdp_call(&window.session, wait_for(STEP_US), &result, err, "Network.getAllCookies", "{}");
    const cJSON *cookies = json_get(result, "cookies");
    const cJSON *cookie;
    cJSON_ArrayForEach (cookie, cookies) {
        /* The rest of someone's own profile is none of our business. */
        if (!state->options->attach ||
            is_for_visited_host(state, json_string(cookie, "domain", "")))
            stored_cookies_write(&state->cookies, cookies, cookie, out);
    }
    cJSON_Delete(result);
    return ok;
}

/* Leaves `*items` NULL for an origin that an attached tab has left, as we open no tab beside it. */
static bool read_origin(struct storage_state *state, struct storage_tab *tab, const char *origin,
                        char **items, struct error *err)
{
    struct target window = targets_window(state->targets);
    struct wait wait = wait_for(STEP_US);
    struct error failure = {0};
    if (local_storage_update(&window.session, origin, "[]", wait, items, &failure))
        return true;
    if (state->options->attach)
        return !text_equals(origin, state->current_origin) || error_forward(err, &failure);
    wait = wait_for(STEP_US);
    return storage_tab_visit(tab, origin, wait, err) &&
           local_storage_update(&tab->session, origin, "[]", wait, items, err);
}

static bool write_origins(struct storage_state *state, struct buffer *out, struct error *err)
{
    struct storage_tab tab = {state->targets};
    bool ok = true;
    for (uint32_t i = 0; ok && i < intern_count(&state->origins); i++) {
        const char *origin = intern_key(&state->origins, i, NULL);
        char *items = NULL;
        ok = read_origin(state, &tab, origin, &items, err) ||
             error_context(err, "the local storage of %s", origin);
        /* Ours is listed even when empty, so that no other is taken for it next time. */
        if (items && (!text_equals(items, "[]") || text_equals(origin, state->own_origin))) {
            json_write_separator(out);
            json_write(out, "{origin:%s,localStorage:%p}", origin, items);
        }
        free(items);
    }
    storage_tab_close(&tab);
    return ok;
}

/* An attached tab was where it is before we listened. */
static bool note_current_origin(struct storage_state *state, struct error *err)
{
    struct target window = targets_window(state->targets);
    cJSON *result;
    bool ok = cdp_call(&state->root, wait_for(STEP_US), &result, err, "Target.getTargetInfo",
                       "{targetId:%s}", window.id);
    const char *url = json_string(result, "targetInfo.url", "");
    note_origin(state, url);
    state->current_origin = url_origin(url);
    cJSON_Delete(result);
    return ok;
}

bool storage_state_save(struct storage_state *state, struct error *err)
{
    if (!state->out)
        return true;
    cdp_unlisten(state->root.cdp, state);
    struct buffer text = {0};
    json_write(&text, "{cookies:[");
    bool ok = (!state->options->attach || note_current_origin(state, err)) &&
              write_cookies(state, &text, err);
    json_write(&text, "],origins:[");
    ok = ok && write_origins(state, &text, err);
    buffer_puts(&text, "]}\n");
    ok = ok && outfile_drain(state->out, &text, err) && outfile_finish(state->out, err);
    storage_state_discard(state);
    buffer_free(&text);
    return ok || error_context(err, "saving the storage state");
}

void storage_state_discard(struct storage_state *state)
{
    outfile_free(state->out);
    state->out = NULL;
}

void storage_state_free(struct storage_state *state)
{
    if (!state)
        return;
    cdp_unlisten(state->root.cdp, state);
    storage_file_free(&state->file);
    outfile_free(state->out);
    intern_free(&state->origins);
    free(state->own_origin);
    free(state->current_origin);
    free(state);
}
