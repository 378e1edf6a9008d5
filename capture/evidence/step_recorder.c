#include "capture/evidence/step_recorder.h"

#include <string.h>

#include "capture/page/conditions.h"
#include "capture/page/injection.h"
#include "capture/page/reader_script.h"
#include "capture/page/remote_value.h"
#include "capture/page/requests.h"
#include "capture/verbs/expectation.h"
#include "util/embed.h"
#include "util/json_value.h"
#include "util/json_write.h"
#include "util/text.h"

EMBED(step_targets_source, "capture/evidence/step_targets.js");
EMBED(step_reports_source, "capture/evidence/step_reports.js");
EMBED(step_keys_source, "capture/evidence/step_keys.js");
EMBED(step_pointer_source, "capture/evidence/step_pointer.js");
EMBED(step_recorder_source, "capture/evidence/step_recorder.js");

#define MAX_OPEN_CALLS 64

struct step_recorder {
    struct page *page;
    struct injection *injection;
    int64_t epoch_us; /* 1970 by the browser's wall clock, on ours */
    int64_t window_us;
    pthread_mutex_t lock;
    struct step_log log;

    /* Only handlers touch these. */
    char *window_session;          /* of the window that had the latest step */
    char *requested_url;           /* to which the page itself has asked to go */
    struct logged_step navigation; /* the step that it will be, unless the page has asked for it */
    char *navigation_url;
    bool awaits_load;
    struct string_list open_calls; /* the requests that began after the latest step */
};

static int64_t now_us(const struct step_recorder *recorder)
{
    return page_clock_now_us(page_clock(recorder->page));
}

/* Needs the lock. */
static void forget_old(struct step_recorder *recorder)
{
    if (recorder->window_us)
        step_log_forget_before(&recorder->log, now_us(recorder) - recorder->window_us);
}

static void add_take(struct step_recorder *recorder, struct logged_step step)
{
    pthread_mutex_lock(&recorder->lock);
    struct step_log *log = &recorder->log;
    struct logged_step *last = log->steps.count ? &log->steps.items[log->steps.count - 1] : NULL;
    if (last && !(step.id && text_equals(last->id, step.id))) {
        last->is_hurried |= last->id && recorder->open_calls.count;
        while (recorder->open_calls.count)
            free(recorder->open_calls.items[--recorder->open_calls.count]);
    }
    step_log_add_take(log, step);
    forget_old(recorder);
    pthread_mutex_unlock(&recorder->lock);
}

PRINTF_LIKE(2, 3) static struct logged_step make_step(int64_t at_us, const char *format, ...)
{
    struct buffer json = {0};
    va_list arguments;
    va_start(arguments, format);
    json_write_list(&json, format, arguments);
    va_end(arguments);
    return (struct logged_step){.at_us = at_us, .json = buffer_release(&json)};
}

static struct logged_step step_of(int64_t at_us, const cJSON *step)
{
    struct buffer json = {0};
    json_write_tree(&json, step);
    return (struct logged_step){.at_us = at_us, .json = buffer_release(&json)};
}

/* Windows */

/* The index of the window that the session is, or -1. With a `frame_id`, only if that is its top.
 */
static int window_index(const struct step_recorder *recorder, const struct cdp_session *session,
                        const char *frame_id)
{
    size_t count;
    struct target *all = targets_list(page_targets(recorder->page), &count);
    int found = -1;
    for (size_t i = 0, index = 0; i < count; i++) {
        if (!text_equals(all[i].type, "page"))
            continue;
        if (text_equals(all[i].session.id, session->id) &&
            (!frame_id || text_equals(all[i].id, frame_id)))
            found = (int)index;
        index++;
    }
    free(all);
    return found;
}

static void follow_window(struct step_recorder *recorder, const struct cdp_session *session,
                          int64_t at_us)
{
    int index = text_equals(session->id, recorder->window_session)
                    ? -1
                    : window_index(recorder, session, NULL);
    if (index < 0)
        return;
    xstrset(&recorder->window_session, session->id);
    add_take(recorder, make_step(at_us, "{type:'select-window',index:%d}", index));
}

/* What the page reports */

static void take_start(struct step_recorder *recorder, const struct cdp_event *event,
                       const cJSON *report)
{
    const char *url = json_string(report, "url", "");
    bool has_steps = text_equals(event->session.id, recorder->window_session);
    struct buffer start = {0};
    json_write_tree(&start, report);
    pthread_mutex_lock(&recorder->lock);
    step_log_add_document_take(&recorder->log,
                               (struct logged_document){
                                   .at_us = now_us(recorder),
                                   .origin = xstrdup(json_string(report, "storage.origin", "")),
                                   .url = has_steps ? xstrdup(url) : NULL,
                                   .start = buffer_release(&start),
                               });
    forget_old(recorder);
    bool is_first = !recorder->log.steps.count;
    pthread_mutex_unlock(&recorder->lock);
    if (!is_first || !has_steps || !json_bool(report, "wasThere"))
        return;
    add_take(recorder, make_step(now_us(recorder), "{type:'goto',url:%s}", url));
    add_take(recorder, make_step(now_us(recorder), "{type:'wait'}"));
}

/* On the virtual clock the page's date is not the machine's, and no time passes on the way here. */
static int64_t time_of(const struct step_recorder *recorder, const cJSON *report)
{
    double at_us = (double)recorder->epoch_us + json_number(report, "wallMs", 0) * MILLISECOND_US;
    bool is_past = at_us > 0 && at_us < (double)now_us(recorder);
    return is_past && !page_clock_is_virtual(page_clock(recorder->page)) ? (int64_t)at_us
                                                                         : now_us(recorder);
}

static void on_report(void *context, const struct cdp_event *event)
{
    struct step_recorder *recorder = context;
    if (!text_equals(json_string(event->params, "name", ""), injection_id(recorder->injection)))
        return;
    cJSON *report = remote_parse_payload(event->params);
    if (cJSON_IsObject(json_get(report, "step"))) {
        struct logged_step step = step_of(time_of(recorder, report), json_get(report, "step"));
        step.id = xstrdup(json_string(report, "id", ""));
        step.is_secret = json_bool(report, "isSecret");
        follow_window(recorder, &event->session, step.at_us);
        add_take(recorder, step);
    } else if (report) {
        take_start(recorder, event, report);
    }
    cJSON_Delete(report);
}

/* Navigations that the page has not asked for. The two events come in either order. */

static bool is_of_window(const struct step_recorder *recorder, const struct cdp_event *event,
                         const char *frame_path)
{
    return text_equals(event->session.id, recorder->window_session) &&
           window_index(recorder, &event->session, json_string(event->params, frame_path, "")) >= 0;
}

static void on_navigation_requested(void *context, const struct cdp_event *event)
{
    struct step_recorder *recorder = context;
    if (is_of_window(recorder, event, "frameId"))
        xstrset(&recorder->requested_url, json_string(event->params, "url", ""));
}

static void on_navigation_started(void *context, const struct cdp_event *event)
{
    struct step_recorder *recorder = context;
    const char *kind = json_string(event->params, "navigationType", "");
    const char *url = json_string(event->params, "url", "");
    if (!is_of_window(recorder, event, "frameId"))
        return;
    xstrset(&recorder->navigation.json, NULL);
    xstrset(&recorder->navigation_url, url);
    if (text_starts_with(kind, "reload"))
        recorder->navigation = make_step(now_us(recorder), "{type:'reload'}");
    else if (!text_starts_with(kind, "history") && text_starts_with(url, "http"))
        recorder->navigation = make_step(now_us(recorder), "{type:'goto',url:%s}", url);
}

static void on_navigated(void *context, const struct cdp_event *event)
{
    struct step_recorder *recorder = context;
    const char *url = json_string(event->params, "frame.url", NULL);
    if (!is_of_window(recorder, event, url ? "frame.id" : "frameId"))
        return;
    /* A page that is about to be left may still change its route. */
    if (!url && !text_equals(json_string(event->params, "url", ""), recorder->navigation_url))
        return;
    if (recorder->navigation.json &&
        !text_equals(recorder->navigation_url, recorder->requested_url)) {
        add_take(recorder, recorder->navigation);
        recorder->navigation.json = NULL;
        recorder->awaits_load = url;
    }
    xstrset(&recorder->navigation.json, NULL);
    xstrset(&recorder->requested_url, NULL);
}

static void on_load(void *context, const struct cdp_event *event)
{
    struct step_recorder *recorder = context;
    if (!recorder->awaits_load || !text_equals(event->session.id, recorder->window_session))
        return;
    recorder->awaits_load = false;
    add_take(recorder, make_step(now_us(recorder), "{type:'wait'}"));
}

/* The rest */

static void on_request(void *context, const struct cdp_event *event)
{
    struct string_list *open = &((struct step_recorder *)context)->open_calls;
    const char *id = json_string(event->params, "requestId", "");
    const char *resource = json_string(event->params, "resource", "");
    for (size_t i = open->count; i-- > 0;) {
        if (text_equals(open->items[i], id)) {
            free(open->items[i]);
            open->items[i] = open->items[--open->count];
        }
    }
    if (text_equals(event->method, REQUEST_BEGAN) && open->count < MAX_OPEN_CALLS &&
        (text_equals(resource, "Fetch") || text_equals(resource, "XHR")))
        VECTOR_PUSH(open, xstrdup(id));
}

/* An answer is queued before its dialog opens, so it goes ahead of the latest step. */
static void on_dialog_closed(void *context, const struct cdp_event *event)
{
    struct step_recorder *recorder = context;
    const char *text = json_string(event->params, "userInput", "");
    pthread_mutex_lock(&recorder->lock);
    const struct step_log *log = &recorder->log;
    int64_t at_us = log->steps.count ? log->steps.items[log->steps.count - 1].at_us - 1 : 0;
    if (at_us)
        step_log_add_take(&recorder->log,
                          !json_bool(event->params, "result")
                              ? make_step(at_us, "{type:'answer-dialog',cancel:true}")
                          : *text ? make_step(at_us, "{type:'answer-dialog',text:%s}", text)
                                  : make_step(at_us, "{type:'answer-dialog',button:'OK'}"));
    pthread_mutex_unlock(&recorder->lock);
}

/* The step of a command, less what would reach beyond the page. */
static struct logged_step command_step(int64_t at_us, const char *type, const cJSON *options)
{
    cJSON *json = json_make("{type:%s}", type);
    const cJSON *option;
    cJSON_ArrayForEach (option, options) {
        if (!text_equals(option->string, "header") && !text_equals(option->string, "grant"))
            json_set_take(&json, option->string, cJSON_Duplicate(option, true));
    }
    struct logged_step step = step_of(at_us, json);
    cJSON_Delete(json);
    return step;
}

static void on_conditions(void *context, const struct cdp_event *event)
{
    add_take(context, command_step(now_us(context), "emulate", event->params));
}

/* Code is not replayed, a ref does not outlast its page, and errors are looked for anyway. */
static void on_unmet(void *context, const struct cdp_event *event)
{
    struct step_recorder *recorder = context;
    const cJSON *options = json_get(event->params, "options");
    pthread_mutex_lock(&recorder->lock);
    xstrset(&recorder->log.unmet.json, NULL);
    recorder->log.unmet_at_us = now_us(recorder);
    if (!json_get(options, "js") && !json_get(options, "ref") && !json_get(options, "no-errors"))
        recorder->log.unmet =
            command_step((int64_t)json_number(event->params, "beganUs", 0), "expect", options);
    pthread_mutex_unlock(&recorder->lock);
}

static struct injection *prepare_documents(const struct string_list *masks)
{
    const char *const modules[] = {step_targets_source, step_reports_source, step_keys_source,
                                   step_pointer_source, step_recorder_source};
    struct buffer source = {0}, settings = {0};
    reader_script_append_roles(&source);
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        buffer_puts(&source, modules[i]);
    json_write(&settings, "{masks:");
    string_list_write(&settings, masks);
    json_write(&settings, "}");
    struct injection *injection =
        injection_new_with_fields("tabcap.steps", source.data, settings.data);
    buffer_free(&settings);
    buffer_free(&source);
    return injection;
}

struct step_recorder *step_recorder_start(struct page *page, const struct string_list *masks,
                                          int64_t window_us)
{
    static const struct cdp_handler handlers[] = {
        {"Runtime.bindingCalled", on_report},
        {"Page.frameRequestedNavigation", on_navigation_requested},
        {"Page.frameStartedNavigating", on_navigation_started},
        {"Page.frameNavigated", on_navigated},
        {"Page.navigatedWithinDocument", on_navigated},
        {"Page.loadEventFired", on_load},
        {"Page.javascriptDialogClosed", on_dialog_closed},
        {REQUEST_BEGAN, on_request},
        {REQUEST_ENDED, on_request},
        {CONDITIONS_CHANGED, on_conditions},
        {EXPECTATION_UNMET, on_unmet},
        {0},
    };
    struct step_recorder *recorder = xalloc(sizeof *recorder);
    *recorder = (struct step_recorder){
        .page = page,
        .injection = prepare_documents(masks),
        .epoch_us = browser_clock_wall_arrival_us(page_browser_clock(page), 0),
        .window_us = window_us,
        .log.forgets = window_us,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .window_session = xstrdup(page_session(page).id),
    };
    cdp_listen(page_cdp(page), NULL, handlers, recorder);
    injection_start(recorder->injection, page);
    return recorder;
}

void step_recorder_stop(struct step_recorder *recorder)
{
    injection_stop(recorder->injection);
    cdp_unlisten(page_cdp(recorder->page), recorder);
}

struct step_log step_recorder_copy(struct step_recorder *recorder, int64_t from_us)
{
    pthread_mutex_lock(&recorder->lock);
    struct step_log copy = step_log_copy(&recorder->log);
    pthread_mutex_unlock(&recorder->lock);
    step_log_forget_before(&copy, from_us);
    return copy;
}

void step_recorder_free(struct step_recorder *recorder)
{
    if (!recorder)
        return;
    step_log_free(&recorder->log);
    string_list_free(&recorder->open_calls);
    injection_free(recorder->injection);
    free(recorder->navigation.json);
    free(recorder->navigation_url);
    free(recorder->requested_url);
    free(recorder->window_session);
    free(recorder);
}
