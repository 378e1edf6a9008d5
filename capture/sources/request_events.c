#include "capture/sources/request_events.h"

#include <unistd.h>

#include "capture/page/interceptor.h"
#include "util/json_value.h"
#include "util/json_write.h"
#include "util/text.h"

static struct hop *last_hop(struct request_record *record)
{
    return record->hops.count ? &record->hops.items[record->hops.count - 1] : NULL;
}

static cJSON *take(cJSON *object, const char *name)
{
    return cJSON_DetachItemFromObjectCaseSensitive(object, name);
}

static void move(cJSON *from, const char *name, cJSON *to)
{
    cJSON *member = take(from, name);
    cJSON_Delete(member ? take(to, name) : NULL);
    if (!cJSON_AddItemToObject(to, name, member))
        cJSON_Delete(member);
}

static void set_response(struct hop *hop, cJSON *response, bool on_wire)
{
    cJSON_Delete(take(response, "securityDetails"));
    cJSON_Delete(hop->response);
    hop->response = response;
    hop->on_wire = on_wire && !hop->from_memory;
}

static bool on_request(struct request_record *record, cJSON *params)
{
    struct hop *previous = last_hop(record);
    /* A frame or a worker may announce again the request that its parent began for it. */
    if (previous && !json_get(params, "redirectResponse"))
        return true;
    if (previous)
        set_response(previous, take(params, "redirectResponse"),
                     json_bool(params, "redirectHasExtraInfo"));
    cJSON *sent = cJSON_CreateObject();
    static const char *const kept[] = {"request", "timestamp", "wallTime", "type", "frameId"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        move(params, kept[i], sent);
    VECTOR_PUSH(&record->hops, (struct hop){sent});
    return true;
}

static void keep_wire_headers(cJSON **list, cJSON *params)
{
    cJSON *kept = cJSON_CreateObject();
    move(params, "headers", kept);
    move(params, "headersText", kept);
    move(params, "statusCode", kept);
    if (!*list)
        *list = cJSON_CreateArray();
    cJSON_AddItemToArray(*list, kept);
}

static bool on_wire_request(struct request_record *record, cJSON *params)
{
    keep_wire_headers(&record->wire_requests, params);
    return true;
}

static bool on_wire_response(struct request_record *record, cJSON *params)
{
    keep_wire_headers(&record->wire_responses, params);
    return true;
}

static bool on_mocked(struct request_record *record, cJSON *params)
{
    json_set_take(&record->mocks, json_string(params, "url", ""), take(params, "by"));
    return true;
}

static bool on_cache_hit(struct request_record *record, cJSON *params)
{
    (void)params;
    last_hop(record)->from_memory = true;
    return true;
}

/* For a request that no Network.requestWillBeSent has announced. */
static void assume_get(struct request_record *record, const char *type, const char *url,
                       double at_s, double wall_s)
{
    struct buffer sent = {0};
    json_write(&sent, "{type:%s,timestamp:%f,wallTime:%f,request:{method:'GET',url:%s}}", type,
               at_s, wall_s, url);
    VECTOR_PUSH(&record->hops, (struct hop){json_parse(sent.data, sent.size)});
    buffer_free(&sent);
}

static bool on_response(struct request_record *record, cJSON *params)
{
    /* The browser asks for a service worker's script without waiting for us to attach. */
    if (!record->hops.count && text_equals(json_string(params, "type", ""), "Script"))
        assume_get(record, "Script", json_string(params, "response.url", ""),
                   json_number(params, "timestamp", 0),
                   json_number(params, "response.responseTime", 0) / 1000);
    struct hop *hop = last_hop(record);
    if (!hop)
        return true;
    set_response(hop, take(params, "response"), json_bool(params, "hasExtraInfo"));
    move(params, "type", hop->sent);
    return true;
}

static bool on_data(struct request_record *record, cJSON *params)
{
    record->content_bytes += (int64_t)json_number(params, "dataLength", 0);
    record->transfer_bytes += (int64_t)json_number(params, "encodedDataLength", 0);
    return true;
}

static bool on_end(struct request_record *record, cJSON *params)
{
    record->transfer_bytes =
        (int64_t)json_number(params, "encodedDataLength", (double)record->transfer_bytes);
    record->ended_us = clock_now_us();
    return true;
}

static bool on_failure(struct request_record *record, cJSON *params)
{
    const char *text = json_string(params, "errorText", "");
    const char *reason = json_string(params, "corsErrorStatus.corsError",
                                     json_string(params, "blockedReason", NULL));
    free(record->error);
    record->error = reason ? xasprintf("%s (%s)", *text ? text : "blocked", reason) : xstrdup(text);
    return on_end(record, params);
}

/* A socket's first event has its URL and no time. Ours stands in, should it never connect. */
static bool on_socket(struct request_record *record, cJSON *params)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    assume_get(record, "WebSocket", json_string(params, "url", ""),
               (double)clock_now_us() / SECOND_US, (double)now.tv_sec + (double)now.tv_nsec / 1e9);
    record->is_web_socket = true;
    return true;
}

static bool on_handshake(struct request_record *record, cJSON *params)
{
    move(params, "timestamp", last_hop(record)->sent);
    move(params, "wallTime", last_hop(record)->sent);
    keep_wire_headers(&record->wire_requests, cJSON_GetObjectItem(params, "request"));
    return true;
}

static bool on_handshake_reply(struct request_record *record, cJSON *params)
{
    cJSON *response = take(params, "response");
    cJSON_AddStringToObject(response, "protocol", "http/1.1");
    set_response(last_hop(record), response, false);
    return true;
}

static bool on_socket_error(struct request_record *record, cJSON *params)
{
    xstrset(&record->error, json_string(params, "errorMessage", "failed"));
    return true;
}

/* Starts a message's object, with its time in seconds since 1970. */
static struct buffer begin_message(struct request_record *record)
{
    const cJSON *sent = last_hop(record)->sent;
    struct buffer message = {0};
    json_write(&message, "%p{time:%.6f", record->messages_bytes ? ",\n" : "",
               json_number(sent, "wallTime", 0) + record->last_s -
                   json_number(sent, "timestamp", 0));
    return message;
}

/* A connection may last for hours, so its messages wait on disk. */
static bool spool_take(struct request_record *record, struct buffer *message)
{
    if (!record->messages)
        record->messages = tmpfile();
    int fd = record->messages ? fileno(record->messages) : -1;
    bool whole =
        pwrite(fd, message->data, message->size, record->messages_bytes) == (ssize_t)message->size;
    if (whole)
        record->messages_bytes += (int64_t)message->size;
    else if (fd >= 0 && ftruncate(fd, record->messages_bytes) != 0)
        abort();
    buffer_free(message);
    return whole;
}

static bool add_frame(struct request_record *record, const cJSON *params, const char *direction)
{
    struct buffer message = begin_message(record);
    json_write(&message, ",type:%s,opcode:%f,data:%s}", direction,
               json_number(params, "response.opcode", 1),
               json_string(params, "response.payloadData", ""));
    return spool_take(record, &message);
}

static bool on_frame_sent(struct request_record *record, cJSON *params)
{
    return add_frame(record, params, "send");
}

static bool on_frame_received(struct request_record *record, cJSON *params)
{
    return add_frame(record, params, "receive");
}

static bool on_server_event(struct request_record *record, cJSON *params)
{
    struct buffer message = begin_message(record);
    json_write(&message, ",eventName:%s,eventId:%s,data:%s}", json_string(params, "eventName", ""),
               json_string(params, "eventId", ""), json_string(params, "data", ""));
    return spool_take(record, &message);
}

const struct request_event request_events[] = {
    {"Network.requestWillBeSent", on_request, .may_be_first = true, .is_kept = true},
    {"Network.requestWillBeSentExtraInfo", on_wire_request, .may_be_first = true, .is_kept = true},
    {"Network.responseReceivedExtraInfo", on_wire_response, .may_be_first = true, .is_kept = true},
    {REQUEST_MOCKED, on_mocked, .may_be_first = true, .is_kept = true},
    {"Network.requestServedFromCache", on_cache_hit},
    {"Network.responseReceived", on_response, .may_be_first = true, .is_kept = true},
    {"Network.dataReceived", on_data},
    {"Network.loadingFinished", on_end},
    {"Network.loadingFailed", on_failure},
    {"Network.eventSourceMessageReceived", on_server_event},
    {"Network.webSocketCreated", on_socket, .may_be_first = true, .is_kept = true},
    {"Network.webSocketWillSendHandshakeRequest", on_handshake, .is_kept = true},
    {"Network.webSocketHandshakeResponseReceived", on_handshake_reply, .is_kept = true},
    {"Network.webSocketFrameSent", on_frame_sent},
    {"Network.webSocketFrameReceived", on_frame_received},
    {"Network.webSocketFrameError", on_socket_error},
    {"Network.webSocketClosed", on_end},
};
