#include "capture/sources/request_events.h"

#include <unistd.h>

#include "util/json_write.h"
#include "util/text.h"

static struct hop *last_hop(struct exchange *exchange)
{
    return exchange->hops.count ? &exchange->hops.items[exchange->hops.count - 1] : NULL;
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

static bool on_request(struct exchange *exchange, cJSON *params)
{
    struct hop *previous = last_hop(exchange);
    /* A frame or a worker may announce again the request that its parent began for it. */
    if (previous && !json_get(params, "redirectResponse"))
        return true;
    if (previous)
        set_response(previous, take(params, "redirectResponse"),
                     json_bool(params, "redirectHasExtraInfo"));
    cJSON *sent = cJSON_CreateObject();
    static const char *const kept[] = {"request", "timestamp", "wallTime", "type"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        move(params, kept[i], sent);
    VECTOR_PUSH(&exchange->hops, (struct hop){sent});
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

static bool on_wire_request(struct exchange *exchange, cJSON *params)
{
    keep_wire_headers(&exchange->wire_requests, params);
    return true;
}

static bool on_wire_response(struct exchange *exchange, cJSON *params)
{
    keep_wire_headers(&exchange->wire_responses, params);
    return true;
}

static bool on_cache_hit(struct exchange *exchange, cJSON *params)
{
    (void)params;
    last_hop(exchange)->from_memory = true;
    return true;
}

/* For a request that no Network.requestWillBeSent has announced. */
static void assume_get(struct exchange *exchange, const char *type, const char *url, double at_s,
                       double wall_s)
{
    struct buffer sent = {0};
    json_write(&sent, "{type:%s,timestamp:%f,wallTime:%f,request:{method:'GET',url:%s}}", type,
               at_s, wall_s, url);
    VECTOR_PUSH(&exchange->hops, (struct hop){json_parse(sent.data, sent.size)});
    buffer_free(&sent);
}

static bool on_response(struct exchange *exchange, cJSON *params)
{
    /* The browser asks for a service worker's script without waiting for us to attach. */
    if (!exchange->hops.count && text_equals(json_string(params, "type", ""), "Script"))
        assume_get(exchange, "Script", json_string(params, "response.url", ""),
                   json_number(params, "timestamp", 0),
                   json_number(params, "response.responseTime", 0) / 1000);
    struct hop *hop = last_hop(exchange);
    if (!hop)
        return true;
    set_response(hop, take(params, "response"), json_bool(params, "hasExtraInfo"));
    move(params, "type", hop->sent);
    return true;
}

static bool on_data(struct exchange *exchange, cJSON *params)
{
    exchange->content_bytes += (int64_t)json_number(params, "dataLength", 0);
    exchange->transfer_bytes += (int64_t)json_number(params, "encodedDataLength", 0);
    return true;
}

static bool on_end(struct exchange *exchange, cJSON *params)
{
    exchange->transfer_bytes =
        (int64_t)json_number(params, "encodedDataLength", (double)exchange->transfer_bytes);
    exchange->ended_us = clock_now_us();
    return true;
}

static bool on_failure(struct exchange *exchange, cJSON *params)
{
    const char *text = json_string(params, "errorText", "");
    const char *reason = json_string(params, "corsErrorStatus.corsError",
                                     json_string(params, "blockedReason", NULL));
    free(exchange->error);
    exchange->error =
        reason ? xasprintf("%s (%s)", *text ? text : "blocked", reason) : xstrdup(text);
    return on_end(exchange, params);
}

/* A socket's first event has its URL and no time. Ours stands in, should it never connect. */
static bool on_socket(struct exchange *exchange, cJSON *params)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    assume_get(exchange, "WebSocket", json_string(params, "url", ""),
               (double)clock_now_us() / SECOND_US, (double)now.tv_sec + (double)now.tv_nsec / 1e9);
    exchange->is_web_socket = true;
    return true;
}

static bool on_handshake(struct exchange *exchange, cJSON *params)
{
    move(params, "timestamp", last_hop(exchange)->sent);
    move(params, "wallTime", last_hop(exchange)->sent);
    keep_wire_headers(&exchange->wire_requests, cJSON_GetObjectItem(params, "request"));
    return true;
}

static bool on_handshake_reply(struct exchange *exchange, cJSON *params)
{
    cJSON *response = take(params, "response");
    cJSON_AddStringToObject(response, "protocol", "http/1.1");
    set_response(last_hop(exchange), response, false);
    return true;
}

static bool on_socket_error(struct exchange *exchange, cJSON *params)
{
    xstrset(&exchange->error, json_string(params, "errorMessage", "failed"));
    return true;
}

/* Starts a message's object, with its time in seconds since 1970. */
static struct buffer begin_message(struct exchange *exchange)
{
    const cJSON *sent = last_hop(exchange)->sent;
    struct buffer message = {0};
    json_write(&message, "%p{time:%.6f", exchange->messages_bytes ? "," : "",
               json_number(sent, "wallTime", 0) + exchange->last_s -
                   json_number(sent, "timestamp", 0));
    return message;
}

/* A connection may last for hours, so its messages wait on disk. */
static bool spool_take(struct exchange *exchange, struct buffer *message)
{
    if (!exchange->messages)
        exchange->messages = tmpfile();
    int fd = exchange->messages ? fileno(exchange->messages) : -1;
    bool whole = pwrite(fd, message->data, message->size, exchange->messages_bytes) ==
                 (ssize_t)message->size;
    if (whole)
        exchange->messages_bytes += (int64_t)message->size;
    else if (fd >= 0 && ftruncate(fd, exchange->messages_bytes) != 0)
        abort();
    buffer_free(message);
    return whole;
}

static bool add_frame(struct exchange *exchange, const cJSON *params, const char *direction)
{
    struct buffer message = begin_message(exchange);
    json_write(&message, ",type:%s,opcode:%f,data:%s}", direction,
               json_number(params, "response.opcode", 1),
               json_string(params, "response.payloadData", ""));
    return spool_take(exchange, &message);
}

static bool on_frame_sent(struct exchange *exchange, cJSON *params)
{
    return add_frame(exchange, params, "send");
}

static bool on_frame_received(struct exchange *exchange, cJSON *params)
{
    return add_frame(exchange, params, "receive");
}

static bool on_server_event(struct exchange *exchange, cJSON *params)
{
    struct buffer message = begin_message(exchange);
    json_write(&message, ",eventName:%s,eventId:%s,data:%s}", json_string(params, "eventName", ""),
               json_string(params, "eventId", ""), json_string(params, "data", ""));
    return spool_take(exchange, &message);
}

const struct exchange_event exchange_events[] = {
    {"Network.requestWillBeSent", on_request, .may_be_first = true, .is_kept = true},
    {"Network.requestWillBeSentExtraInfo", on_wire_request, .may_be_first = true, .is_kept = true},
    {"Network.responseReceivedExtraInfo", on_wire_response, .may_be_first = true, .is_kept = true},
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
