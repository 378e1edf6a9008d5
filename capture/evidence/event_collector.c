#include "capture/evidence/event_collector.h"

#include <math.h>
#include <string.h>

#include "capture/page/remote_value.h"
#include "capture/sources/log_bursts.h"
#include "capture/verbs/mark.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/string_list.h"
#include "util/text.h"

EMBED(event_collector_source, "capture/evidence/event_collector.js");

#define DATE_STEP_US (2 * MILLISECOND_US)

int64_t event_collector_now_us(const struct event_collector *collector)
{
    return page_clock_now_us(page_clock(collector->page));
}

static void note_step(struct event_collector *collector, int64_t at_us)
{
    VECTOR_PUSH(&collector->timeline.steps, (struct timeline_step){clock_now_us(), at_us});
}

static void on_step(void *context, const struct cdp_event *event)
{
    note_step(context, (int64_t)json_number(event->params, "fromUs", 0));
}

static int64_t time_of(struct event_collector *collector, const cJSON *message, const char *member)
{
    if (page_clock_is_virtual(page_clock(collector->page)))
        return event_collector_now_us(collector);
    int64_t at_us = timeline_time_of(&collector->timeline, json_number(message, member, NAN));
    /* Date.now() is rounded down, and the console's stamps are not. */
    bool seems_earlier = at_us < collector->last_us && collector->last_us - at_us < DATE_STEP_US;
    return seems_earlier ? collector->last_us : (collector->last_us = at_us);
}

/* Gives a text that has no stack of its own that of the place where it was logged or thrown. */
static void append_stack(struct buffer *text, const cJSON *stack)
{
    const cJSON *frames =
        strstr(buffer_text(text), "\n    at ") ? NULL : json_get(stack, "callFrames");
    const cJSON *frame;
    cJSON_ArrayForEach (frame, frames)
        remote_frame_append(text, frame);
}

static void add_text_take(struct event_collector *collector, const struct cdp_event *event,
                          const char *kind, const char *more, struct buffer *text)
{
    timeline_add_text(&collector->timeline, time_of(collector, event->params, "timestamp"), kind,
                      more, buffer_text(text), &event->session);
    buffer_free(text);
}

static void on_console(void *context, const struct cdp_event *event)
{
    const char *level = json_string(event->params, "type", "log");
    const cJSON *arguments = json_get(event->params, "args");
    if (text_equals(level, "debug") &&
        text_starts_with(json_string(cJSON_GetArrayItem(arguments, 0), "value", ""), "[vite] "))
        return;
    struct buffer text = {0};
    if (text_equals(level, "assert"))
        buffer_puts(&text, "Assertion failed: ");
    const cJSON *argument;
    cJSON_ArrayForEach (argument, arguments) {
        buffer_puts(&text, argument == arguments->child ? "" : " ");
        remote_value_append(&text, argument);
    }
    if (text_equals(level, "error") || text_equals(level, "assert") || text_equals(level, "trace"))
        append_stack(&text, json_get(event->params, "stackTrace"));
    struct buffer more = {0};
    json_write(&more, ",level:%s", level);
    add_text_take(context, event, "console", more.data, &text);
    buffer_free(&more);
}

/* Another run that profiles the page has lines sent in bursts, as levels and texts in turn. */
static void on_burst(void *context, const struct cdp_event *event)
{
    struct event_collector *collector = context;
    const char *binding = json_string(event->params, "name", "");
    if (!text_equals(binding, LOG_BURSTS_OF_PROFILER) &&
        !text_equals(binding, LOG_BURSTS_OF_TRACER))
        return;
    cJSON *lines = remote_parse_payload(event->params);
    for (const cJSON *level = cJSON_GetArrayItem(lines, 0);
         cJSON_IsString(level) && cJSON_IsString(level->next); level = level->next->next) {
        timeline_add(&collector->timeline, event_collector_now_us(collector), "console",
                     "level:%s,text:%s", level->valuestring, level->next->valuestring);
    }
    cJSON_Delete(lines);
}

static void on_exception(void *context, const struct cdp_event *event)
{
    const cJSON *details = json_get(event->params, "exceptionDetails");
    struct buffer text = {0};
    remote_exception_append(&text, details);
    append_stack(&text, json_get(details, "stackTrace"));
    add_text_take(context, event, "error", "", &text);
}

static void add_navigation_take(struct event_collector *collector, char *url, bool same_document)
{
    event_collector_end_typing(collector);
    timeline_add(&collector->timeline, event_collector_now_us(collector), "navigation",
                 "url:%s,sameDocument:%i", url, same_document);
    free(url);
}

static void on_navigation(void *context, const struct cdp_event *event)
{
    const cJSON *frame = json_get(event->params, "frame");
    /* The browser's error page has a URL of its own. */
    const char *url = json_string(frame, "unreachableUrl", json_string(frame, "url", ""));
    if (!json_get(frame, "parentId"))
        add_navigation_take(context, xasprintf("%s%s", url, json_string(frame, "urlFragment", "")),
                            false);
}

static void on_route(void *context, const struct cdp_event *event)
{
    struct event_collector *collector = context;
    struct target window = targets_window(page_targets(collector->page));
    if (text_equals(json_string(event->params, "frameId", NULL), window.id))
        add_navigation_take(collector, xstrdup(json_string(event->params, "url", "")), true);
}

static void forget_marks(struct event_collector *collector, int64_t before_us)
{
    struct mark *marks = collector->marks.items;
    size_t count = 0;
    while (count < collector->marks.count && marks[count].at_us < before_us)
        free(marks[count++].name);
    collector->marks.count -= count;
    if (count)
        memmove(marks, marks + count, collector->marks.count * sizeof *marks);
}

static void take_mark(struct event_collector *collector, int64_t at_us, const char *name)
{
    if (collector->timeline.span_us)
        forget_marks(collector, at_us - collector->timeline.span_us);
    if (collector->marks.count < EVENT_COLLECTOR_MAX_MARKS)
        VECTOR_PUSH(&collector->marks, (struct mark){at_us, xstrdup(name)});
    else
        collector->lost_mark_count++;
    if (collector->keeps_timeline)
        timeline_add(&collector->timeline, at_us, "mark", "name:%s", name);
}

static void on_mark(void *context, const struct cdp_event *event)
{
    take_mark(context, event_collector_now_us(context), json_string(event->params, "name", ""));
}

/* Both event_collector.js and runtime.js report in objects with a `kind` and a `wallMs`. */
static void on_report(void *context, const struct cdp_event *event)
{
    struct event_collector *collector = context;
    const char *binding = json_string(event->params, "name", "");
    if (!text_equals(binding, CALLS_BINDING) &&
        !(collector->injection && text_equals(binding, injection_id(collector->injection))))
        return;
    cJSON *report = remote_parse_payload(event->params);
    const char *kind = json_string(report, "kind", NULL);
    const char *name = json_string(report, "name", "");
    int64_t at_us = time_of(collector, report, "wallMs");
    if (text_equals(kind, "mark"))
        take_mark(collector, at_us, name);
    else if (text_equals(kind, "threw"))
        collector->threw_us = at_us;
    else if (kind)
        event_collector_take_input(collector, at_us, report);
    cJSON_Delete(report);
}

static struct injection *prepare_documents(const struct event_collector *collector,
                                           const struct string_list *masks)
{
    if (!collector->keeps_timeline && !collector->cursor)
        return NULL;
    struct buffer settings = {0};
    /* Only in a window that shows can a person move the pointer. */
    bool person = page_options(collector->page)->headed || page_options(collector->page)->attach;
    json_write(&settings, "{input:true,pointer:%i,masks:", collector->cursor && person);
    string_list_write(&settings, masks);
    json_write(&settings, "}");
    struct injection *injection =
        injection_new_with_fields("tabcap.events", event_collector_source, settings.data);
    buffer_free(&settings);
    return injection;
}

void event_collector_start(struct event_collector *collector, struct page *page,
                           const struct string_list *masks)
{
    static const struct cdp_handler always[] = {
        {"Runtime.bindingCalled", on_report},
        {MARK_MADE, on_mark},
        {INPUT_SENT, event_collector_on_input_sent},
        {0},
    };
    static const struct cdp_handler for_timeline[] = {
        {"Runtime.consoleAPICalled", on_console},
        {"Runtime.bindingCalled", on_burst},
        {"Runtime.exceptionThrown", on_exception},
        {"Page.frameNavigated", on_navigation},
        {"Page.navigatedWithinDocument", on_route},
        {CLOCK_STEPPED, on_step},
        {0},
    };
    collector->page = page;
    collector->timeline.epoch_us = browser_clock_wall_arrival_us(page_browser_clock(page), 0);
    collector->injection = prepare_documents(collector, masks);
    cdp_listen(page_cdp(page), NULL, always, collector);
    if (collector->keeps_timeline)
        cdp_listen(page_cdp(page), NULL, for_timeline, collector);
    if (collector->injection)
        injection_start(collector->injection, page);
}

void event_collector_stop(struct event_collector *collector)
{
    if (!collector->page)
        return;
    if (collector->injection)
        injection_stop(collector->injection);
    cdp_unlisten(page_cdp(collector->page), collector);
    event_collector_end_typing(collector);
    if (page_clock_is_virtual(page_clock(collector->page)))
        note_step(collector, event_collector_now_us(collector));
    collector->page = NULL;
}

#define COPY_ASKED "tabcap.copyEvents"

struct copying {
    struct event_collector *collector;
    int64_t from_us;
    struct event_collector *copy; /* NULL once it is made */
};

static void on_copy_asked(void *context, const struct cdp_event *event)
{
    (void)event;
    struct copying *copying = context;
    struct event_collector *collector = copying->collector, *copy = copying->copy;
    if (!copy)
        return;
    copying->copy = NULL;
    event_collector_end_typing(collector);
    timeline_copy(&collector->timeline, copying->from_us, &copy->timeline);
    copy->threw_us = collector->threw_us;
    for (size_t i = 0; i < collector->marks.count; i++) {
        const struct mark *mark = &collector->marks.items[i];
        if (mark->at_us >= copying->from_us)
            VECTOR_PUSH(&copy->marks, (struct mark){mark->at_us, xstrdup(mark->name)});
    }
}

/* As a handler, since those run one at a time. */
void event_collector_copy(struct event_collector *collector, int64_t from_us,
                          struct event_collector *copy)
{
    static const struct cdp_handler handlers[] = {{COPY_ASKED, on_copy_asked}, {0}};
    if (!collector->page)
        return;
    struct copying copying = {collector, from_us, copy};
    struct cdp_session window = page_session(collector->page);
    cdp_listen(window.cdp, NULL, handlers, &copying);
    cdp_emit(&window, COPY_ASKED, "{}");
    cdp_unlisten(window.cdp, &copying);
}

void event_collector_free(struct event_collector *collector)
{
    for (size_t i = 0; i < collector->marks.count; i++)
        free(collector->marks.items[i].name);
    free(collector->marks.items);
    injection_free(collector->injection);
    cursor_free(collector->cursor);
    timeline_free(&collector->timeline);
}
