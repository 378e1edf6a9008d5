/* Gathers the events of each network request into one record. */
#include "trace/event.h"
#include "util/text.h"

static struct request *request_of(struct event *event, const cJSON *args)
{
    uint32_t id = event_string(event, args, "data.requestId");
    uint32_t number = intern_add(&event->request_ids, &id, sizeof id);
    if (number == event->trace->requests.count)
        VECTOR_PUSH(&event->trace->requests, (struct request){.id = id});
    return &event->trace->requests.items[number];
}

static enum priority priority_of(const cJSON *args)
{
    static const char *const names[] = {"Low", "Medium", "High", "VeryHigh"};
    enum priority priority = PRIORITY_VERY_HIGH;
    while (priority > PRIORITY_LOW &&
           !text_equals(json_string(args, "data.priority", NULL), names[priority]))
        priority--;
    return priority;
}

static bool is_on_network(const char *url)
{
    return text_starts_with(url, "http:") || text_starts_with(url, "https:") ||
           text_starts_with(url, "file:") || text_starts_with(url, "blob:");
}

static uint32_t initiator_url(struct event *event, const cJSON *data)
{
    const char *url = json_string(data, "initiator.url", "");
    /* A module that a script preloads, as Vite's builds do, has "about:client". */
    if (!is_on_network(url))
        url = json_string(cJSON_GetArrayItem(json_get(data, "stackTrace"), 0), "url", "");
    return is_on_network(url) ? trace_file_keep(event->trace, url) : 0;
}

void event_keep_request_announced(struct event *event, const cJSON *args)
{
    struct request *request = request_of(event, args);
    if (request->announced_us == 0 || event->at_us < request->announced_us)
        request->announced_us = event->at_us;
}

/* Each redirect sends the request again. */
void event_keep_request_sent(struct event *event, const cJSON *args)
{
    const cJSON *data = json_get(args, "data");
    if (!is_on_network(json_string(data, "url", NULL)))
        return;
    struct request *request = request_of(event, args);
    uint32_t url = event_string(event, data, "url");
    if (!request->url || event->at_us < request->first_sent_us) {
        request->first_sent_us = event->at_us;
        request->first_url = url;
    }
    if (request->url && event->at_us < request->last_sent_us)
        return;
    request->last_sent_us = event->at_us;
    request->url = url;
    request->thread = event_thread(event);
    request->frame = event_string(event, data, "frame");
    request->type = event_string(event, data, "resourceType");
    request->initiator_url = initiator_url(event, data);
    request->from_parser = text_equals(json_string(data, "initiator.type", NULL), "parser");
    request->is_preload = json_bool(data, "isLinkPreload");
    request->has_high_priority_hint =
        text_equals(json_string(data, "fetchPriorityHint", NULL), "high");
    if (!request->priority_changed)
        request->priority = priority_of(args);
    if (!request->blocking_changed)
        request->blocking = event_string(event, data, "renderBlocking");
}

void event_keep_request_priority(struct event *event, const cJSON *args)
{
    struct request *request = request_of(event, args);
    request->priority = priority_of(args);
    request->priority_changed = true;
}

/* A file that was preloaded comes to block when the parser reaches the element that uses it. */
void event_keep_request_blocking(struct event *event, const cJSON *args)
{
    struct request *request = request_of(event, args);
    request->blocking = event_string(event, args, "data.renderBlocking");
    request->blocking_changed = true;
}

void event_keep_response(struct event *event, const cJSON *args)
{
    struct request *request = request_of(event, args);
    const cJSON *timing = json_get(args, "data.timing");
    double headers_ms =
        event_number(timing, "receiveHeadersStart", event_number(timing, "receiveHeadersEnd", 0));
    request->first_byte_us = event_number(timing, "requestTime", 0) * 1e6 + headers_ms * 1e3;
    request->is_image = text_starts_with(json_string(args, "data.mimeType", NULL), "image/");
}

void event_keep_request_finished(struct event *event, const cJSON *args)
{
    struct request *request = request_of(event, args);
    request->finished_us = event->at_us;
    request->last_byte_us = event_number(args, "data.finishTime", 0) * 1e6;
}
