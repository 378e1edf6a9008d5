#include "capture/verbs/action.h"

#include <math.h>
#include <stdio.h>

#include "capture/page/inspector.h"
#include "capture/verbs/changes.h"
#include "capture/verbs/windows.h"
#include "util/json_write.h"
#include "util/text.h"

#define DOWNLOAD_PATIENCE_US (5 * SECOND_US)
#define RETRY_US (20 * MILLISECOND_US)
/* An element that never stands still, such as one that pulses, is taken as it is after this. */
#define STILLNESS_US SECOND_US

/* One go at a target. */
struct attempt {
    const char *request;
    struct aim aim;
    int64_t began_us;
    char obstacle[1024]; /* "" if there is none */
};

typedef bool attempt_body(struct action *action, struct attempt *attempt, struct error *err);

struct element_query action_target(const struct action *action, enum purpose purpose)
{
    struct element_query query = action->options->target;
    query.purpose = purpose;
    return query;
}

bool action_found(const struct action *action, const char *name)
{
    return json_bool(json_get(action->answer, "result.value"), name);
}

static bool obstruct(struct attempt *attempt, const char *obstacle)
{
    snprintf(attempt->obstacle, sizeof attempt->obstacle, "%s", obstacle);
    return true;
}

static bool ask(struct action *action, const struct element *element, const char *request,
                struct attempt *attempt, struct error *err)
{
    struct error failure = {0};
    cJSON_Delete(action->answer);
    action->answer = NULL;
    element_call(element, ELEMENT_ACT, request, action->call->wait, &action->answer, &failure);
    if (frames_lost(page_inspector(action->call->page)->frames, &action->element.frame, &failure,
                    action->call->wait))
        return obstruct(attempt, "has left the page");
    const char *refusal = json_string(action->answer, "result.value.refusal", NULL);
    const char *remark = json_string(action->answer, "result.value.remark", NULL);
    if (remark)
        buffer_printf(&action->remarks, "%s\n", remark);
    if (refusal)
        return error_set(err, ERROR_SCRIPT, "%s %s", action->element.label, refusal);
    return error_forward(err, &failure) &&
           obstruct(attempt, json_string(action->answer, "result.value.obstacle", ""));
}

static bool take_step(struct action *action, struct attempt *attempt, struct error *err)
{
    return ask(action, &action->element, attempt->request, attempt, err);
}

bool action_step(struct action *action, struct error *err, const char *request, ...)
{
    struct buffer json = {0};
    va_list arguments;
    va_start(arguments, request);
    json_write_list(&json, request, arguments);
    va_end(arguments);
    bool ok = take_step(action, &(struct attempt){.request = json.data}, err);
    buffer_free(&json);
    return ok;
}

static bool persist(struct action *action, struct element_query query, attempt_body *body,
                    struct attempt *attempt, struct error *err)
{
    struct verb_call *call = action->call;
    struct element *element = &action->element;
    if (query_count(query) != 1)
        return error_set(err, ERROR_USAGE,
                         "name the target by one of --ref, --selector and --text, or by --role");
    bool found;
    do {
        element_release(element);
        if (!element_seek(call, query, element, &found, err))
            return false;
        if (found) {
            changes_watch_frame(action->changes, &element->frame, action->patience);
            if (!body(action, attempt, err))
                return false;
        }
        if (found && !*attempt->obstacle) {
            if (!action->about.size)
                buffer_puts(&action->about, element->label);
            if (element->match_count > 1 && !action->remarks.size)
                buffer_printf(&action->remarks, "the first of %zu matches; --nth picks another\n",
                              element->match_count);
            return true;
        }
    } while (page_clock_sleep(page_clock(call->page), RETRY_US, action->patience, NULL));
    if (!wait_check(call->wait, err))
        return false;
    return found ? error_set(err, ERROR_SCRIPT, "%s %s", element->label, attempt->obstacle)
                 : element_miss(call, query, err);
}

bool action_prepare(struct action *action, struct element_query query, struct error *err,
                    const char *request, ...)
{
    struct buffer json = {0};
    va_list arguments;
    va_start(arguments, request);
    json_write_list(&json, request, arguments);
    va_end(arguments);
    bool ok = persist(action, query, take_step, &(struct attempt){json.data}, err);
    buffer_free(&json);
    return ok;
}

/* Aiming */

/* A frame cannot see what the window has put over it, or that it is out of sight. */
static bool check_frame(struct action *action, struct attempt *attempt, struct error *err)
{
    struct element root = action->element;
    root.frame.session = action->gesture.window;
    cJSON *result;
    if (!cdp_call(&root.frame.session, action->call->wait, &result, err, "Runtime.evaluate",
                  "{expression:'document.documentElement',objectGroup:%s}", root.group))
        return false;
    snprintf(root.object_id, sizeof root.object_id, "%s",
             json_string(result, "result.objectId", ""));
    cJSON_Delete(result);
    struct buffer request = {0};
    json_write(&request, "{step:'checkFrame',x:%f,y:%f}", action->spot.x, action->spot.y);
    bool ok = ask(action, &root, request.data, attempt, err);
    cdp_send(&root.frame.session, "Runtime.releaseObject", "{objectId:%s}", root.object_id);
    buffer_free(&request);
    return ok && (!*attempt->obstacle || action_step(action, err, "{step:'center'}"));
}

/* The browser learns late where a frame has scrolled to, so in a frame `*arrived` is false until
 * the pointer is seen there. */
static bool locate(struct action *action, struct attempt *attempt, bool *arrived, struct error *err)
{
    if (!take_step(action, attempt, err))
        return false;
    if (*attempt->obstacle || action_found(action, "isOption"))
        return true;
    bool framed = action_found(action, "framed");
    *arrived = !framed || action_found(action, "hovered");
    action->spot = (struct point){json_number(action->answer, "result.value.x", 0),
                                  json_number(action->answer, "result.value.y", 0)};
    action->spot_in_frame = action->spot;
    const struct verb_call *call = action->call;
    return !framed || (frames_to_window(page_inspector(call->page)->frames, &action->element.frame,
                                        call->wait, &action->spot, 1, err) &&
                       check_frame(action, attempt, err));
}

/* The page answers a move with its next frame. Only a pointer shows that a frame can be reached. */
static bool await_next_frame(struct action *action, struct aim aim, struct error *err)
{
    if (aim.mode != AIM_FINGER || action_found(action, "framed"))
        return mouse_move(&action->gesture, (struct move){action->spot, .style = MOVE_AT_ONCE},
                          err);
    window_await_paint(action->gesture.window, STILLNESS_US);
    return true;
}

/* A second look then shows whether the element is
 * moving, or the pointer has brought up something that covers it. */
static bool approach(struct action *action, struct attempt *attempt, struct error *err)
{
    bool arrived = false;
    if (!locate(action, attempt, &arrived, err))
        return false;
    if (*attempt->obstacle || attempt->aim.mode == AIM_ONLY || action_found(action, "isOption"))
        return true;
    struct page_clock *clock = page_clock(action->call->page);
    struct point first = action->spot;
    if (!await_next_frame(action, attempt->aim, err) ||
        !page_clock_step(clock, action->call->wait, err) || !locate(action, attempt, &arrived, err))
        return false;
    /* What a hover brings up may well cover the element. */
    if (attempt->aim.mode == AIM_HOVER && *attempt->obstacle)
        return obstruct(attempt, "");
    int64_t now_us = page_clock_now_us(clock);
    attempt->began_us = attempt->began_us ? attempt->began_us : now_us;
    if (*attempt->obstacle)
        return true;
    if (hypot(action->spot.x - first.x, action->spot.y - first.y) < 0.5)
        return arrived || obstruct(attempt, "is in a frame that the pointer does not reach");
    if (now_us - attempt->began_us < STILLNESS_US)
        return obstruct(attempt, "is still moving");
    return await_next_frame(action, attempt->aim, err);
}

bool action_aim(struct action *action, struct element_query query, struct aim aim,
                struct error *err)
{
    struct buffer request = {0};
    json_write(&request, "{step:%s,value:%s,enabled:%i,clicks:%i",
               aim.option ? "aimAtOption" : "aim", aim.option, aim.mode >= AIM_ENABLED,
               query.purpose == PURPOSE_CLICK);
    if (aim.at)
        json_write(&request, ",%s:{x:%f,y:%f}", aim.loosely ? "near" : "at", aim.at->x, aim.at->y);
    json_write(&request, "}");
    bool ok = persist(action, query, approach, &(struct attempt){request.data, aim}, err);
    buffer_free(&request);
    return ok;
}

/* Reporting */

struct surroundings {
    size_t dialog_count;
    size_t download_count;
    size_t target_count;
    struct target *targets;
};

static bool has_session(const struct target *targets, size_t count, const char *session_id)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equals(targets[i].session.id, session_id))
            return true;
    }
    return false;
}

/* With the last window, the whole page has gone, which is a failure. */
static bool window_closed(const struct action *action)
{
    const struct page *page = action->call->page;
    struct cdp_session selected = page_session(page);
    return !windows_is_open(page, &action->gesture.window) && windows_is_open(page, &selected);
}

static bool target_added(const struct page *page, const struct surroundings *before)
{
    size_t count;
    struct target *all = targets_list(page_targets(page), &count);
    bool added =
        count && !has_session(before->targets, before->target_count, all[count - 1].session.id);
    free(all);
    return added;
}

static void report_surroundings(const struct action *action, const struct surroundings *before)
{
    struct verb_call *call = action->call;
    json_set_take(
        &call->result, "dialogs",
        dialogs_describe(page_dialogs(call->page), before->dialog_count, "dialog: ", &call->text));
    downloads_await(page_downloads(call->page), before->download_count,
                    wait_within(call->wait, DOWNLOAD_PATIENCE_US));
    json_set_take(
        &call->result, "downloads",
        downloads_describe(page_downloads(call->page), before->download_count, &call->text));
    struct windows windows = {0};
    if (target_added(call->page, before))
        windows = windows_list(call->page, call->wait);
    cJSON *opened = json_set_take(&call->result, "openedWindows", cJSON_CreateArray());
    for (size_t i = 0; i < windows.count; i++) {
        if (has_session(before->targets, before->target_count, windows.items[i].target.session.id))
            continue;
        buffer_puts(&call->text, "window opened: ");
        windows_describe(&windows, i, false, &call->text, opened);
    }
    windows_free(&windows);
    bool closed = window_closed(action);
    json_set(&call->result, "windowClosed:%i", closed);
    if (closed)
        buffer_printf(&call->text, "window closed%s\n",
                      *call->tab.id ? "" : ": the first one is now selected");
}

static bool report(struct action *action, const char *name, const struct surroundings *before,
                   struct error *err)
{
    struct verb_call *call = action->call;
    char *line =
        xasprintf("%s%s%s", name, action->about.size ? " " : "", buffer_text(&action->about));
    json_set(&call->result, "action:%s", line);
    struct buffer changed = {0};
    changes_report(action->changes, line, call->hurried ? SETTLE_BRIEFLY : SETTLE_FULLY, call->wait,
                   &changed, &call->result);
    bool ok = !action->confirm || action->confirm(action, err);
    buffer_printf(&call->text, "%s\n%s%s", line, buffer_text(&action->remarks), changed.data);
    report_surroundings(action, before);
    if (!call->is_step)
        changes_list_recent(call->page, &call->text, &call->result);
    buffer_free(&changed);
    free(line);
    return ok;
}

bool action_perform(struct verb_call *call, const char *name, action_body *body, struct error *err)
{
    struct page *page = call->page;
    if (!leases_take(page_leases(page), INPUT_LEASE, call->holder, err))
        return false;
    const struct action_options *options = call->options;
    struct action action = {call,
                            options,
                            {page_input(page), verb_window(call).session, call->wait},
                            page_clock_within(page_clock(page), call->wait, options->timeout_us)};
    struct surroundings before = {dialogs_count(page_dialogs(page)),
                                  downloads_count(page_downloads(page))};
    before.targets = targets_list(page_targets(page), &before.target_count);
    action.changes = changes_mark(call, action.patience);
    struct error failure = {0};
    bool ok = body(&action, &failure);
    if (!ok && action.about.size)
        input_release_all(page_input(page), &action.gesture.window);
    /* A window that a click closes never acknowledges that click. */
    ok = ok || (failure.code == ERROR_BROWSER && action.about.size && window_closed(&action));
    ok = ok ? report(&action, name, &before, err) : error_forward(err, &failure);
    changes_free(action.changes);
    element_release(&action.element);
    cJSON_Delete(action.answer);
    buffer_free(&action.about);
    buffer_free(&action.remarks);
    free(before.targets);
    return ok;
}
