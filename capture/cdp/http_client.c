#include "capture/cdp/http_client.h"

#include <string.h>
#include <sys/queue.h>

#include "capture/cdp/web_client.h"
#include "util/text.h"
#include "util/thread.h"
#include "util/wait.h"

#define MAX_CONNECTIONS 32
#define ANSWER_SECONDS 120

struct exchange {
    TAILQ_ENTRY(exchange) link;
    struct endpoint place; /* only what connecting needs */
    struct buffer unsent;  /* after LWS_PRE bytes of room */
    struct http_response response;
    struct error failure;
    bool closed; /* libwebsockets is done with it */
    http_receiver *receive;
    void *context;
};

TAILQ_HEAD(exchanges, exchange);

struct http_client {
    struct lws_context *context;
    struct thread thread;
    atomic_bool stopping;
    pthread_mutex_t lock;
    struct exchanges waiting;
    struct exchanges active; /* the thread's */
    int active_count;
};

void http_client_send(struct http_client *client, const struct http_request *request)
{
    const struct endpoint *to = request->endpoint;
    struct exchange *exchange = xalloc(sizeof *exchange);
    exchange->place = (struct endpoint){.secure = to->secure,
                                        .host = xstrdup(to->host),
                                        .port = to->port,
                                        .host_header = xstrdup(to->host_header)};
    exchange->response.to_head = text_equals(request->method, "HEAD");
    exchange->receive = request->receive;
    exchange->context = request->context;

    struct buffer *out = &exchange->unsent;
    buffer_printf(out, "%*s%s %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n%s", (int)LWS_PRE, "",
                  request->method, to->path, to->host_header, buffer_text(&to->headers));
    if (request->body.size || !(exchange->response.to_head || text_equals(request->method, "GET")))
        buffer_printf(out, "Content-Length: %zu\r\n", request->body.size);
    buffer_puts(out, "\r\n");
    buffer_append(out, buffer_text(&request->body), request->body.size);

    pthread_mutex_lock(&client->lock);
    TAILQ_INSERT_TAIL(&client->waiting, exchange, link);
    pthread_mutex_unlock(&client->lock);
    lws_cancel_service(client->context);
}

static void conclude(struct exchange *exchange)
{
    bool ok = !exchange->failure.code && http_response_end(&exchange->response, &exchange->failure);
    exchange->receive(exchange->context, ok ? &exchange->response : NULL, &exchange->failure);
    http_response_free(&exchange->response);
    buffer_free(&exchange->unsent);
    endpoint_free(&exchange->place);
    free(exchange);
}

static int write_request(struct lws *connection, struct buffer *unsent)
{
    bool failed = unsent->size && lws_write(connection, (unsigned char *)unsent->data + LWS_PRE,
                                            unsent->size - LWS_PRE, LWS_WRITE_RAW) < 0;
    buffer_free(unsent);
    return failed ? -1 : 0;
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    (void)user;
    struct exchange *exchange = connection ? lws_get_opaque_user_data(connection) : NULL;
    if (!exchange)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_RAW_CONNECTED:
        lws_callback_on_writable(connection);
        return 0;
    case LWS_CALLBACK_RAW_WRITEABLE:
        lws_set_timeout(connection, PENDING_TIMEOUT_USER_OK, ANSWER_SECONDS);
        return write_request(connection, &exchange->unsent);
    case LWS_CALLBACK_RAW_RX:
        if (http_response_feed(&exchange->response, in, size, &exchange->failure) &&
            !exchange->response.complete)
            return 0;
        break;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        web_client_explain(in, &exchange->failure);
        break;
    case LWS_CALLBACK_RAW_CLOSE:
    case LWS_CALLBACK_WSI_DESTROY:
        break;
    default:
        return 0;
    }
    exchange->closed = true;
    lws_set_opaque_user_data(connection, NULL);
    lws_cancel_service(lws_get_context(connection));
    return -1;
}

static struct exchange *next_waiting(struct http_client *client)
{
    pthread_mutex_lock(&client->lock);
    struct exchange *exchange = TAILQ_FIRST(&client->waiting);
    if (exchange)
        TAILQ_REMOVE(&client->waiting, exchange, link);
    pthread_mutex_unlock(&client->lock);
    return exchange;
}

static void connect_waiting(struct http_client *client)
{
    struct exchange *exchange;
    while (client->active_count < MAX_CONNECTIONS && (exchange = next_waiting(client))) {
        if (web_client_connect(client->context, &exchange->place, exchange)) {
            TAILQ_INSERT_TAIL(&client->active, exchange, link);
            client->active_count++;
        } else {
            web_client_explain(NULL, &exchange->failure);
            conclude(exchange);
        }
    }
}

static void conclude_closed(struct http_client *client)
{
    for (struct exchange *exchange = TAILQ_FIRST(&client->active), *next; exchange;
         exchange = next) {
        next = TAILQ_NEXT(exchange, link);
        if (exchange->closed) {
            TAILQ_REMOVE(&client->active, exchange, link);
            client->active_count--;
            conclude(exchange);
        }
    }
}

static void serve(void *context)
{
    struct http_client *client = context;
    while (!atomic_load(&client->stopping) && lws_service(client->context, 0) >= 0) {
        conclude_closed(client);
        connect_waiting(client);
    }
}

struct http_client *http_client_new(bool secure, struct error *err)
{
    static const struct lws_protocols protocols[] = {
        {WEB_CLIENT_PROTOCOL, on_event, .tx_packet_size = WEB_CLIENT_CHUNK_BYTES},
        {0},
    };
    struct lws_context *context = web_client_new(protocols, secure, NULL, err);
    if (!context)
        return NULL;
    struct http_client *client = xalloc(sizeof *client);
    *client = (struct http_client){context, .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&client->waiting);
    TAILQ_INIT(&client->active);
    thread_start(&client->thread, "tabcap-fetch", serve, client);
    return client;
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    atomic_store(&client->stopping, true);
    lws_cancel_service(client->context);
    thread_join(&client->thread);
    lws_context_destroy(client->context);
    TAILQ_CONCAT(&client->waiting, &client->active, link);
    for (struct exchange *exchange; (exchange = next_waiting(client));) {
        error_set(&exchange->failure, ERROR_CANCELLED, "interrupted");
        conclude(exchange);
    }
    free(client);
}
