#include "capture/verbs/windows.h"

#include <stdio.h>
#include <string.h>

#include "capture/verbs/verb.h"
#include "util/json_write.h"
#include "util/text.h"

#define ID_LENGTH 8
#define MAX_SHOWN 200
/* A pop-up has no title or URL until it has loaded. */
#define LOOK_AGAIN_US (25 * MILLISECOND_US)

struct windows windows_list(const struct page *page, struct wait wait)
{
    struct cdp_session browser = cdp_session(page_cdp(page), "");
    struct windows windows = {0};
    size_t count;
    struct target *all = targets_list(page_targets(page), &count);
    for (size_t i = 0; i < count; i++) {
        cJSON *info;
        if (!text_equals(all[i].type, "page") ||
            !cdp_call(&browser, wait, &info, NULL, "Target.getTargetInfo", "{targetId:%s}",
                      all[i].id))
            continue;
        VECTOR_PUSH(&windows,
                    (struct window){all[i], xstrdup(json_string(info, "targetInfo.title", "")),
                                    xstrdup(json_string(info, "targetInfo.url", ""))});
        cJSON_Delete(info);
    }
    free(all);
    return windows;
}

void windows_free(struct windows *windows)
{
    for (size_t i = 0; i < windows->count; i++) {
        free(windows->items[i].title);
        free(windows->items[i].url);
    }
    free(windows->items);
    *windows = (struct windows){0};
}

void windows_describe(const struct windows *windows, size_t index, bool selected,
                      struct buffer *text, cJSON *list)
{
    const struct window *window = &windows->items[index];
    buffer_printf(text, "%zu ", index);
    json_write_string(text, window->title, strnlen(window->title, MAX_SHOWN));
    buffer_printf(text, " %.*s [id=%.*s]%s\n", MAX_SHOWN, window->url, ID_LENGTH, window->target.id,
                  selected ? " [selected]" : "");
    cJSON_AddItemToArray(list, json_make("{index:%zu,id:%.*s,title:%s,url:%s,selected:%i}", index,
                                         ID_LENGTH, window->target.id, window->title, window->url,
                                         selected));
}

static bool windows_select(struct page *page, const struct target *window, struct wait wait,
                           struct error *err)
{
    if (!cdp_call(&window->session, wait, NULL, err, "Page.bringToFront", "{}"))
        return false;
    targets_select(page_targets(page), window);
    return true;
}

bool windows_is_open(const struct page *page, const struct cdp_session *window)
{
    size_t count;
    struct target *all = targets_list(page_targets(page), &count);
    bool open = false;
    for (size_t i = 0; i < count; i++)
        open = open || text_equals(all[i].session.id, window->id);
    free(all);
    return open;
}

bool windows_find(const struct page *page, const char *tab, struct wait wait, struct target *window,
                  struct error *err)
{
    struct windows windows = windows_list(page, wait);
    bool found = false;
    for (size_t i = 0; i < windows.count; i++) {
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        const struct target *target = &windows.items[i].target;
        if (text_equals(tab, index) ||
            (strlen(tab) >= ID_LENGTH && text_starts_with(target->id, tab))) {
            *window = *target;
            found = true;
        }
    }
    windows_free(&windows);
    return found ||
           error_set(err, ERROR_SCRIPT, "there is no window \"%s\"; see list-windows", tab);
}

/* The JSON has every window either way. */
static bool list_windows(struct verb_call *call, bool prints_only_selected, struct error *err)
{
    struct target selected = targets_window(page_targets(call->page));
    struct windows windows = windows_list(call->page, call->wait);
    cJSON *list = json_set_take(&call->result, "windows", cJSON_CreateArray());
    for (size_t i = 0; i < windows.count; i++) {
        bool is_selected = text_equals(windows.items[i].target.id, selected.id);
        size_t printed = call->text.size;
        windows_describe(&windows, i, is_selected, &call->text, list);
        if (prints_only_selected && !is_selected)
            buffer_truncate(&call->text, printed);
    }
    windows_free(&windows);
    return wait_check(call->wait, err);
}

static bool run_list_windows(struct verb_call *call, struct error *err)
{
    return list_windows(call, false, err);
}

/* select-window */

struct choice {
    int index;
    char *title;
    char *url;
    int64_t timeout_us;
};

static const struct option_group choice_options = {
    .title = "Window",
    .size = sizeof(struct choice),
    .rows =
        (const struct option[]){
            {"index", OPTION_INTEGER, offsetof(struct choice, index), "N",
             "the window at this place in the list, from 0", "-1", .min = -1, .max = 10000},
            {"title", OPTION_TEXT, offsetof(struct choice, title), "TEXT",
             "the window with this title, or else the first with TEXT in its title"},
            {"url", OPTION_TEXT, offsetof(struct choice, url), "TEXT", "the same for its URL"},
            {"timeout", OPTION_SECONDS, offsetof(struct choice, timeout_us), "SECONDS",
             "how long to wait for such a window", "5"},
            {0},
        },
};

static const struct window *choose(const struct windows *windows, const struct choice *choice)
{
    if (choice->index >= 0)
        return (size_t)choice->index < windows->count ? &windows->items[choice->index] : NULL;
    const char *wanted = choice->title ? choice->title : choice->url;
    const struct window *partly = NULL;
    for (size_t i = 0; i < windows->count; i++) {
        const struct window *window = &windows->items[i];
        const char *text = choice->title ? window->title : window->url;
        if (text_equals(text, wanted))
            return window;
        if (!partly && strstr(text, wanted))
            partly = window;
    }
    return partly;
}

static bool run_select_window(struct verb_call *call, struct error *err)
{
    const struct choice *choice = call->options;
    if ((choice->index >= 0) + !!choice->title + !!choice->url != 1)
        return error_set(err, ERROR_USAGE, "give one of --index, --title and --url");
    struct wait patience =
        page_clock_within(page_clock(call->page), call->wait, choice->timeout_us);
    struct windows windows = {0};
    const struct window *window;
    do {
        windows_free(&windows);
        windows = windows_list(call->page, call->wait);
        window = choose(&windows, choice);
    } while (!window && page_clock_sleep(page_clock(call->page), LOOK_AGAIN_US, patience, NULL));
    bool ok = window
                  ? windows_select(call->page, &window->target, call->wait, err)
                  : wait_check(call->wait, err) && error_set(err, ERROR_SCRIPT, "no such window");
    windows_free(&windows);
    return list_windows(call, ok && call->is_step, err) && ok;
}

static bool run_close_window(struct verb_call *call, struct error *err)
{
    struct windows windows = windows_list(call->page, call->wait);
    struct target window = verb_window(call);
    bool is_first = !windows.count || text_equals(windows.items[0].target.id, window.id);
    windows_free(&windows);
    if (is_first)
        return error_set(err, ERROR_SCRIPT, "the first window closes only with the page");
    struct cdp_session browser = cdp_session(window.session.cdp, "");
    bool ok =
        cdp_call(&browser, call->wait, NULL, err, "Target.closeTarget", "{targetId:%s}", window.id);
    while (ok && windows_is_open(call->page, &window.session))
        ok = wait_sleep(call->wait, LOOK_AGAIN_US, err);
    return ok && list_windows(call, call->is_step, err);
}

const struct verb window_verbs[] = {
    {"list-windows", "", "list the page's windows and pop-ups", NULL, run_list_windows},
    {"tabs", "", "the same as \"list-windows\"", NULL, run_list_windows},
    {"select-window", "", "choose the window that commands and the recording go to",
     &choice_options, run_select_window},
    {"close-window", "", "close the selected pop-up or tab", NULL, run_close_window},
    {0},
};
