#include "capture/verbs/changes.h"

#include <string.h>

#include "capture/page/inspector.h"
#include "capture/verbs/fold.h"
#include "capture/verbs/windows.h"
#include "util/json_write.h"
#include "util/text.h"

#define MARK_PATIENCE_US (2 * SECOND_US)
#define LOAD_PATIENCE_US (3 * SECOND_US)
#define REQUEST_PATIENCE_US (2 * SECOND_US)
#define SETTLE_PATIENCE_US (5 * SECOND_US)
#define POLL_US (2 * MILLISECOND_US)
#define MAX_TOLD 5
#define MAX_ERROR_BYTES 300

struct changes {
    const struct verb_call *call;
    struct inspector *inspector;
    struct target window;
    struct buffer before; /* a Mark of changes.js, or null */
    struct frame frame;   /* the target's, if that is not the top one */
    struct buffer frame_before;
    uint64_t errors; /* how many there were */
    uint64_t requests;
    atomic_bool loading;
};

/* The renderer says that it wants to navigate before it answers us again. The browser's word, that
 * loading has started, may come later. */
static void on_loading(void *context, const struct cdp_event *event)
{
    struct changes *changes = context;
    if (text_equals(json_string(event->params, "frameId", ""), changes->window.id) &&
        text_equals(json_string(event->params, "disposition", "currentTab"), "currentTab"))
        atomic_store(&changes->loading, true);
}

static void on_loaded(void *context, const struct cdp_event *event)
{
    struct changes *changes = context;
    if (text_equals(json_string(event->params, "frameId", ""), changes->window.id))
        atomic_store(&changes->loading, false);
}

/* A refused beforeunload ends a navigation without a word. */
static void on_dialog_closed(void *context, const struct cdp_event *event)
{
    if (!json_bool(event->params, "result"))
        atomic_store(&((struct changes *)context)->loading, false);
}

static void mark_frame(struct inspector *inspector, const struct frame *frame, struct wait wait,
                       struct buffer *before)
{
    cJSON *state;
    inspector_call(inspector, frame, "markState", "{}", wait, &state, NULL);
    json_write_tree(before, state);
    cJSON_Delete(state);
}

struct changes *changes_mark(const struct verb_call *call, struct wait wait)
{
    static const struct cdp_handler handlers[] = {
        {"Page.frameRequestedNavigation", on_loading},
        {"Page.frameStartedLoading", on_loading},
        {"Page.frameStoppedLoading", on_loaded},
        {"Page.javascriptDialogClosed", on_dialog_closed},
        {0},
    };
    struct page *page = call->page;
    struct inspector *inspector = page_inspector(page);
    struct changes *changes = xalloc(sizeof *changes);
    *changes = (struct changes){.call = call, .inspector = inspector, .window = verb_window(call)};
    wait = wait_within(wait, MARK_PATIENCE_US);
    struct frame top;
    if (frames_top(inspector->frames, changes->window, wait, &top, NULL))
        mark_frame(inspector, &top, wait, &changes->before);
    changes->errors = page_history_count(inspector->history, PAGE_HISTORY_ERRORS);
    changes->requests = page_history_count(inspector->history, PAGE_HISTORY_REQUESTS);
    atomic_fetch_add(&inspector->actions_under_way, 1);
    cdp_listen(page_cdp(page), changes->window.session.id, handlers, changes);
    return changes;
}

void changes_watch_frame(struct changes *changes, const struct frame *frame, struct wait wait)
{
    if (*changes->frame.id || text_equals(frame->id, changes->window.id))
        return;
    changes->frame = *frame;
    mark_frame(changes->inspector, frame, wait_within(wait, MARK_PATIENCE_US),
               &changes->frame_before);
}

/* Pictures, media and event streams are not waited for. */
static bool is_data_or_code(const cJSON *request)
{
    const char *resource = json_string(request, "resource", "");
    return text_equals(resource, "Fetch") || text_equals(resource, "XHR") ||
           text_equals(resource, "Script");
}

static bool is_awaited(const cJSON *request)
{
    return is_data_or_code(request) && !json_get(request, "durationMs");
}

static bool has_arrived(const cJSON *request)
{
    return is_data_or_code(request) && json_get(request, "durationMs");
}

static cJSON *new_requests(const struct changes *changes, bool (*wanted)(const cJSON *))
{
    cJSON *requests = page_history_copy(changes->inspector->history, PAGE_HISTORY_REQUESTS,
                                        changes->requests, NULL);
    for (cJSON *request = requests->child, *next; request; request = next) {
        next = request->next;
        if (!wanted(request))
            cJSON_Delete(cJSON_DetachItemViaPointer(requests, request));
    }
    return requests;
}

static int count_requests(const struct changes *changes, bool (*wanted)(const cJSON *))
{
    cJSON *requests = new_requests(changes, wanted);
    int count = cJSON_GetArraySize(requests);
    cJSON_Delete(requests);
    return count;
}

/* Returns whether there was anything to wait for. */
static bool await_loads(struct changes *changes, struct wait for_page, struct wait for_requests)
{
    bool waited = false;
    while (windows_is_open(changes->call->page, &changes->window.session) &&
           ((atomic_load(&changes->loading) && wait_sleep(for_page, POLL_US, NULL)) ||
            (count_requests(changes, is_awaited) && wait_sleep(for_requests, POLL_US, NULL))))
        waited = true;
    return waited;
}

/* An action may have closed its window, and then the selected one is read. */
static struct target window_to_read(const struct changes *changes)
{
    const struct page *page = changes->call->page;
    return windows_is_open(page, &changes->window.session) ? changes->window
                                                           : targets_window(page_targets(page));
}

/* Gives the changesSince() of changes.js, or NULL if the page does not answer. */
static cJSON *settle(struct changes *changes, bool fully, struct wait wait)
{
    struct wait for_page = wait_within(wait, LOAD_PATIENCE_US);
    struct wait for_requests = wait_within(wait, fully ? REQUEST_PATIENCE_US : 0);
    wait = page_clock_within(page_clock(changes->call->page), wait, SETTLE_PATIENCE_US);
    struct buffer request = {0};
    json_write(&request, "{value:{before:%p,fully:%i}}", changes->before.data, fully);
    cJSON *differences = NULL;
    for (bool again = true; again;) {
        struct target window = window_to_read(changes);
        struct frame top = {window.session};
        struct error failure = {0};
        int arrived = count_requests(changes, has_arrived);
        cJSON_Delete(differences);
        differences = NULL;
        if (frames_top(changes->inspector->frames, window, wait, &top, &failure))
            inspector_call(changes->inspector, &top, "settle", request.data, wait, &differences,
                           &failure);
        bool lost = failure.code && (!text_equals(window_to_read(changes).id, window.id) ||
                                     frames_lost(changes->inspector->frames, &top, &failure, wait));
        /* What came while the page seemed quiet may be yet to show. */
        bool fresh =
            count_requests(changes, has_arrived) != arrived && wait_check(for_requests, NULL);
        again = await_loads(changes, for_page, for_requests) || fresh ||
                (lost && wait_sleep(wait, POLL_US, NULL));
    }
    buffer_free(&request);
    return differences;
}

static void move_items(cJSON *from, cJSON *to, const char *name)
{
    cJSON *source = cJSON_GetObjectItem(from, name);
    cJSON *destination = cJSON_GetObjectItem(to, name);
    while (source && source->child && destination)
        cJSON_AddItemToArray(destination, cJSON_DetachItemViaPointer(source, source->child));
}

static void add_frame_messages(const struct changes *changes, cJSON *differences, struct wait wait)
{
    struct frame frame;
    if (!*changes->frame.id || !frames_await(changes->inspector->frames, changes->frame.id,
                                             wait_within(wait, 0), &frame, NULL))
        return;
    struct buffer request = {0};
    json_write(&request, "{value:{before:%p,onlyMessages:true}}", changes->frame_before.data);
    cJSON *more;
    inspector_call(changes->inspector, &frame, "settle", request.data,
                   wait_within(wait, FRAME_PATIENCE_US), &more, NULL);
    move_items(more, differences, "lines");
    move_items(more, differences, "messages");
    cJSON_Delete(more);
    buffer_free(&request);
}

static void describe_error(struct buffer *out, const cJSON *error)
{
    const char *text = json_string(error, "text", "");
    size_t shown = text_cut(text, strcspn(text, "\n"), MAX_ERROR_BYTES);
    buffer_printf(out, "%.*s%s", (int)shown, text, text[shown] ? "…" : "");
}

/* A dev server sends an app as hundreds of modules, which fold into one line. */
static void describe_pending(struct buffer *out, const cJSON *request)
{
    if (text_equals(json_string(request, "resource", ""), "Script"))
        buffer_puts(out, "modules");
    else
        page_history_describe_request(out, request);
}

/* Appends a line for each of the first records that differ, and sets all of them as the member
 * `name`. */
static void tell_take(cJSON *records, const char *label, const char *name,
                      void (*describe)(struct buffer *, const cJSON *), struct buffer *lines,
                      cJSON **result)
{
    struct fold fold = {0};
    cJSON *record;
    cJSON_ArrayForEach (record, records) {
        cJSON_DeleteItemFromObject(record, "stack");
        struct buffer line = {0};
        buffer_printf(&line, "%s: ", label);
        describe(&line, record);
        fold_add(&fold, line.data, true);
        buffer_free(&line);
    }
    fold_write(&fold, 0, MAX_TOLD, lines);
    if (fold.count > MAX_TOLD)
        buffer_printf(lines, "%s: … %zu more\n", label, fold.count - MAX_TOLD);
    fold_free(&fold);
    json_set_take(result, name, records);
}

static void tell_differences(const cJSON *differences, struct buffer *lines, cJSON **result)
{
    const cJSON *told = json_get(differences, "lines");
    const cJSON *changed = json_get(differences, "changed");
    const cJSON *item;
    cJSON_ArrayForEach (item, told)
        buffer_printf(lines, "%s\n", cJSON_IsString(item) ? item->valuestring : "");
    json_merge_take(result, cJSON_Duplicate(changed, true));
    if (differences) {
        json_set_take(result, "messages", cJSON_Duplicate(json_get(differences, "messages"), true));
    } else {
        buffer_puts(lines, "the page does not answer\n");
        json_set(result, "unanswered:true");
    }
}

static void remember(struct page_history *history, const char *action, const char *lines)
{
    struct buffer effects = {0};
    for (; *lines; lines++) {
        if (*lines != '\n')
            buffer_putc(&effects, *lines);
        else if (lines[1])
            buffer_puts(&effects, "; ");
    }
    page_history_add_action(history, "tabcap", action, buffer_text(&effects));
    buffer_free(&effects);
}

void changes_report(struct changes *changes, const char *action, enum settling settling,
                    struct wait wait, struct buffer *text, cJSON **result)
{
    struct page_history *history = changes->inspector->history;
    cJSON *differences = settle(changes, settling == SETTLE_FULLY, wait);
    add_frame_messages(changes, differences, wait);
    struct buffer lines = {0};
    cJSON *changed = json_set_take(result, "changed", cJSON_CreateObject());
    tell_differences(differences, &lines, &changed);
    tell_take(page_history_copy(history, PAGE_HISTORY_ERRORS, changes->errors, NULL), "error",
              "errors", describe_error, &lines, &changed);
    tell_take(new_requests(changes, page_history_request_failed), "failed request",
              "failedRequests", page_history_describe_request, &lines, &changed);
    if (settling == SETTLE_FULLY)
        tell_take(new_requests(changes, is_awaited), "still loading", "pendingRequests",
                  describe_pending, &lines, &changed);
    buffer_printf(text, "--- changed ---\n%s", lines.size ? lines.data : "(no state change)\n");
    remember(history, action, buffer_text(&lines));
    buffer_free(&lines);
    cJSON_Delete(differences);
}

void changes_settle(const struct verb_call *call)
{
    struct changes *changes = changes_mark(call, call->wait);
    changes->requests = 0;
    cJSON_Delete(settle(changes, true, call->wait));
    changes_free(changes);
}

void changes_free(struct changes *changes)
{
    if (!changes)
        return;
    cdp_unlisten(page_cdp(changes->call->page), changes);
    atomic_fetch_sub(&changes->inspector->actions_under_way, 1);
    buffer_free(&changes->before);
    buffer_free(&changes->frame_before);
    free(changes);
}

static void tell_others_actions(struct page_history *history, uint64_t skipped, struct buffer *text)
{
    cJSON *actions = page_history_copy(history, PAGE_HISTORY_ACTIONS, skipped, NULL);
    struct fold lines = {0};
    const cJSON *action;
    cJSON_ArrayForEach (action, actions) {
        const char *by = json_string(action, "by", "");
        if (text_equals(by, "tabcap"))
            continue;
        const char *effects = json_string(action, "effects", "");
        char *line =
            xasprintf("%.0fs ago, %s: %s%s%s",
                      (page_history_now_ms(history) - json_number(action, "timeMs", 0)) / 1000, by,
                      json_string(action, "action", ""), *effects ? " => " : "", effects);
        fold_add(&lines, line, false);
        free(line);
    }
    if (lines.count)
        buffer_puts(text, "--- recent actions ---\n");
    fold_write(&lines, lines.count > MAX_TOLD ? lines.count - MAX_TOLD : 0, MAX_TOLD, text);
    fold_free(&lines);
    cJSON_Delete(actions);
}

void changes_list_recent(struct page *page, struct buffer *text, cJSON **result)
{
    struct page_history *history = page_inspector(page)->history;
    uint64_t count = page_history_count(history, PAGE_HISTORY_ACTIONS);
    tell_others_actions(history, atomic_exchange(&page_inspector(page)->actions_listed, count),
                        text);
    cJSON *actions = page_history_copy(history, PAGE_HISTORY_ACTIONS,
                                       count > MAX_TOLD ? count - MAX_TOLD : 0, NULL);
    json_set_take(result, "recentActions", actions);
}
