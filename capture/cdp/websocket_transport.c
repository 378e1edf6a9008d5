#include "capture/cdp/websocket_transport.h"

#include <string.h>

#include "capture/net/websocket_client.h"
#include "util/wait.h"

struct outgoing {
    size_t size;
    unsigned char bytes[]; /* after LWS_PRE bytes of room */
};

struct websocket {
    struct transport base;
    struct endpoint endpoint;
    struct lws_context *context;
    atomic_bool stopping;

    pthread_mutex_t lock;
    VECTOR(struct outgoing *) unsent;
    size_t sent; /* items at the start of `unsent` that have gone out */
    bool ended;

    /* The I/O thread's. */
    struct lws *connection; /* while it is established */
    transport_receiver *receive;
    void *receiver;
    struct buffer inbox;
    struct error end;
};

static void websocket_send(struct transport *self, const char *message, size_t size)
{
    struct websocket *socket = (struct websocket *)self;
    pthread_mutex_lock(&socket->lock);
    if (!socket->ended) {
        struct outgoing *item = xrealloc(NULL, sizeof *item + LWS_PRE + size);
        item->size = size;
        memcpy(item->bytes + LWS_PRE, message, size);
        VECTOR_PUSH(&socket->unsent, item);
        lws_cancel_service(socket->context);
    }
    pthread_mutex_unlock(&socket->lock);
}

static int write_next(struct websocket *socket)
{
    pthread_mutex_lock(&socket->lock);
    struct outgoing *item =
        socket->sent < socket->unsent.count ? socket->unsent.items[socket->sent++] : NULL;
    if (socket->sent == socket->unsent.count)
        socket->sent = socket->unsent.count = 0;
    else
        lws_callback_on_writable(socket->connection);
    pthread_mutex_unlock(&socket->lock);
    bool failed = item && lws_write(socket->connection, item->bytes + LWS_PRE, item->size,
                                    LWS_WRITE_TEXT) < 0;
    free(item);
    return failed ? -1 : 0;
}

static int read_piece(struct websocket *socket, const void *bytes, size_t size)
{
    struct buffer *inbox = &socket->inbox;
    /* The answer to a ping may be stuck behind a large message. */
    lws_validity_confirmed(socket->connection);
    size_t to_come = lws_remaining_packet_payload(socket->connection);
    if (inbox->size + size + to_come > TRANSPORT_MESSAGE_LIMIT) {
        error_set(&socket->end, ERROR_BROWSER, "sent a message of more than 1 GiB");
        return -1;
    }
    buffer_append(inbox, bytes, size);
    if (!inbox->size || !lws_is_final_fragment(socket->connection) || to_come)
        return 0;
    socket->receive(socket->receiver, inbox->data, inbox->size);
    buffer_truncate(inbox, 0);
    if (inbox->capacity > 32 * WEBSOCKET_CLIENT_CHUNK_BYTES)
        buffer_free(inbox);
    return 0;
}

static void fail_to_connect(struct websocket *socket, unsigned status, const char *reason)
{
    if (socket->end.code)
        return;
    if (status >= HTTP_STATUS_OK) {
        error_set(&socket->end, ERROR_BROWSER, "refused the connection with HTTP status %u",
                  status);
        return;
    }
    websocket_client_explain(reason, &socket->end);
    error_context(&socket->end, "cannot be reached");
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    (void)user;
    struct websocket *socket = connection ? lws_context_user(lws_get_context(connection)) : NULL;
    if (!socket)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return websocket_client_append_headers(&socket->endpoint, in, size);
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        socket->connection = connection;
        lws_callback_on_writable(connection);
        return 0;
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED:
        if (socket->connection)
            lws_callback_on_writable(socket->connection);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return socket->connection ? write_next(socket) : 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return read_piece(socket, in, size);
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        fail_to_connect(socket, lws_http_client_http_response(connection), in);
        break;
    case LWS_CALLBACK_CLIENT_CLOSED:
        socket->connection = NULL;
        error_set(&socket->end, ERROR_BROWSER, "is gone: the connection to it dropped");
        break;
    default:
        return 0;
    }
    /* After a timer's work, lws_service would sleep on. */
    lws_cancel_service(lws_get_context(connection));
    return 0;
}

static void websocket_run(struct transport *self, transport_receiver *receive, void *context,
                          struct error *err)
{
    struct websocket *socket = (struct websocket *)self;
    socket->receive = receive;
    socket->receiver = context;
    if (!websocket_client_connect(socket->context, &socket->endpoint))
        fail_to_connect(socket, 0, NULL);
    while (!socket->end.code && !atomic_load(&socket->stopping) &&
           lws_service(socket->context, 0) >= 0)
        continue;
    pthread_mutex_lock(&socket->lock);
    socket->ended = true;
    pthread_mutex_unlock(&socket->lock);
    error_set(&socket->end, ERROR_BROWSER, "was disconnected");
    error_forward(err, &socket->end);
}

static void websocket_stop(struct transport *self)
{
    struct websocket *socket = (struct websocket *)self;
    atomic_store(&socket->stopping, true);
    lws_cancel_service(socket->context);
}

static void websocket_free(struct transport *self)
{
    struct websocket *socket = (struct websocket *)self;
    if (socket->context)
        lws_context_destroy(socket->context);
    for (size_t i = socket->sent; i < socket->unsent.count; i++)
        free(socket->unsent.items[i]);
    free(socket->unsent.items);
    buffer_free(&socket->inbox);
    endpoint_free(&socket->endpoint);
    free(socket);
}

struct transport *websocket_transport_new_take(struct endpoint *endpoint, struct error *err)
{
    static const struct transport_ops ops = {websocket_run, websocket_send, websocket_stop,
                                             websocket_free};
    static const struct lws_protocols protocols[] = {
        {WEBSOCKET_CLIENT_PROTOCOL, on_event, .rx_buffer_size = WEBSOCKET_CLIENT_CHUNK_BYTES},
        {0},
    };
    struct websocket *socket = xalloc(sizeof *socket);
    *socket = (struct websocket){{&ops}, *endpoint, .lock = PTHREAD_MUTEX_INITIALIZER};
    *endpoint = (struct endpoint){0};
    socket->context = websocket_client_new(protocols, socket->endpoint.secure, socket, err);
    if (socket->context)
        return &socket->base;
    websocket_free(&socket->base);
    return NULL;
}
