#include "capture/evidence/event_collector.h"

#include <math.h>
#include <string.h>

#include "capture/engine/calls.h"
#include "capture/engine/remote_value.h"
#include "capture/sources/log_bursts.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/string_list.h"
#include "util/text.h"

EMBED(witness_source, "capture/evidence/event_collector.js");

#define DATE_STEP_US (2 * MILLISECOND_US)

static int64_t time_of(struct witness *witness, const cJSON *message, const char *member)
{
    int64_t at_us = timeline_time_of(&witness->timeline, json_number(message, member, NAN));
    /* Date.now() is rounded down, and the console's stamps are not. */
    bool seems_earlier = at_us < witness->last_us && witness->last_us - at_us < DATE_STEP_US;
    return seems_earlier ? witness->last_us : (witness->last_us = at_us);
}

static void find_secrets(struct witness *witness, const char *text)
{
    if (witness->finds_secrets)
        secrets_find_in_text(&witness->secrets, text, strlen(text));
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

static void add_text_take(struct witness *witness, const struct cdp_event *event, const char *kind,
                          const char *more, struct buffer *text)
{
    find_secrets(witness, buffer_text(text));
    timeline_add_text(&witness->timeline, time_of(witness, event->params, "timestamp"), kind, more,
                      buffer_text(text), &event->session);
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
    struct witness *witness = context;
    const char *binding = json_string(event->params, "name", "");
    if (!text_equals(binding, LOG_BURSTS_OF_PROFILER) &&
        !text_equals(binding, LOG_BURSTS_OF_TRACER))
        return;
    cJSON *lines = remote_parse_payload(event->params);
    for (const cJSON *level = cJSON_GetArrayItem(lines, 0);
         cJSON_IsString(level) && cJSON_IsString(level->next); level = level->next->next) {
        find_secrets(witness, level->next->valuestring);
        timeline_add(&witness->timeline, clock_now_us(), "console", "level:%s,text:%s",
                     level->valuestring, level->next->valuestring);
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

static void add_navigation_take(struct witness *witness, char *url, bool same_document)
{
    find_secrets(witness, url);
    witness_end_typing(witness);
    timeline_add(&witness->timeline, clock_now_us(), "navigation", "url:%s,sameDocument:%i", url,
                 same_document);
    free(url);
}

static void on_navigation(void *context, const struct cdp_event *event)
{
    const cJSON *frame = json_get(event->params, "frame");
    if (!json_get(frame, "parentId"))
        add_navigation_take(
            context,
            xasprintf("%s%s", json_string(frame, "url", ""), json_string(frame, "urlFragment", "")),
            false);
}

static void on_route(void *context, const struct cdp_event *event)
{
    struct witness *witness = context;
    struct target window = targets_window(witness->page->targets);
    if (text_equals(json_string(event->params, "frameId", NULL), window.id))
        add_navigation_take(witness, xstrdup(json_string(event->params, "url", "")), true);
}

static void take_mark(struct witness *witness, int64_t at_us, const char *name)
{
    find_secrets(witness, name);
    if (witness->marks.count < WITNESS_MAX_MARKS)
        VECTOR_PUSH(&witness->marks, (struct mark){at_us, xstrdup(name)});
    if (witness->keeps_timeline)
        timeline_add(&witness->timeline, at_us, "mark", "name:%s", name);
}

/* Both witness.js and runtime.js report in objects with a `kind` and a `wallMs`. */
static void on_report(void *context, const struct cdp_event *event)
{
    struct witness *witness = context;
    const char *binding = json_string(event->params, "name", "");
    if (!text_equals(binding, CALLS_BINDING) &&
        !(witness->injection && text_equals(binding, injection_id(witness->injection))))
        return;
    cJSON *report = remote_parse_payload(event->params);
    const char *kind = json_string(report, "kind", NULL);
    const char *name = json_string(report, "name", "");
    int64_t at_us = time_of(witness, report, "wallMs");
    if (text_equals(kind, "mark"))
        take_mark(witness, at_us, name);
    else if (text_equals(kind, "threw"))
        witness->threw_us = at_us;
    else if (text_equals(kind, "password"))
        witness_take_password(witness, name, json_string(report, "value", ""));
    else if (kind)
        witness_take_input(witness, at_us, report);
    cJSON_Delete(report);
}

static struct injection *prepare_documents(const struct witness *witness,
                                           const struct string_list *masks)
{
    bool input = witness->keeps_timeline || witness->cursor;
    if (!input && !witness->finds_secrets)
        return NULL;
    struct buffer settings = {0};
    /* Only in a window that shows can a person move the pointer. */
    bool person = witness->page->options->headed || witness->page->options->attach;
    json_write(&settings, "{passwords:%i,input:%i,pointer:%i,masks:", witness->finds_secrets, input,
               witness->cursor && person);
    string_list_write(&settings, masks);
    json_write(&settings, "}");
    struct injection *injection = injection_new("tabcap.witness", witness_source, settings.data);
    buffer_free(&settings);
    return injection;
}

void witness_start(struct witness *witness, struct page *page, const struct string_list *masks)
{
    static const struct cdp_handler always[] = {
        {"Runtime.bindingCalled", on_report},
        {INPUT_SENT, witness_on_input_sent},
        {0},
    };
    static const struct cdp_handler for_timeline[] = {
        {"Runtime.consoleAPICalled", on_console},   {"Runtime.bindingCalled", on_burst},
        {"Runtime.exceptionThrown", on_exception},  {"Page.frameNavigated", on_navigation},
        {"Page.navigatedWithinDocument", on_route}, {0},
    };
    static const struct cdp_handler for_secrets[] = {
        {"Network.requestWillBeSent", witness_on_headers},
        {"Network.requestWillBeSentExtraInfo", witness_on_headers},
        {"Network.responseReceived", witness_on_headers},
        {"Network.responseReceivedExtraInfo", witness_on_headers},
        {"Network.webSocketWillSendHandshakeRequest", witness_on_headers},
        {"Network.webSocketHandshakeResponseReceived", witness_on_headers},
        {0},
    };
    witness->page = page;
    witness->timeline.epoch_us = browser_clock_wall_arrival_us(&page->clock, 0);
    witness->injection = prepare_documents(witness, masks);
    cdp_listen(page->cdp, NULL, always, witness);
    if (witness->keeps_timeline)
        cdp_listen(page->cdp, NULL, for_timeline, witness);
    if (witness->finds_secrets)
        cdp_listen(page->cdp, NULL, for_secrets, witness);
    if (witness->injection)
        injection_start(witness->injection, page);
}

void witness_stop(struct witness *witness)
{
    if (!witness->page)
        return;
    /* As they leave, the documents report what their password fields hold. */
    if (witness->injection)
        injection_stop(witness->injection);
    cdp_unlisten(witness->page->cdp, witness);
    witness_end_typing(witness);
    witness_take_password(witness, "", "");
    if (witness->finds_secrets)
        witness_read_cookies(witness);
    witness->page = NULL;
}

void witness_free(struct witness *witness)
{
    for (size_t i = 0; i < witness->marks.count; i++)
        free(witness->marks.items[i].name);
    free(witness->marks.items);
    free(witness->password.name);
    free(witness->password.value);
    injection_free(witness->injection);
    cursor_free(witness->cursor);
    secrets_free(&witness->secrets);
    timeline_free(&witness->timeline);
}
