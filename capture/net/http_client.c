#include "capture/net/http_client.h"

#include <netdb.h>
#include <string.h>
#include <sys/queue.h>

#include "capture/net/https_reader.h"
#include "util/text.h"
#include "util/thread.h"

#define MAX_CONNECTIONS 32
#define ANSWER_SECONDS 120

struct exchange {
    TAILQ_ENTRY(exchange) link;
    char *method;
    struct endpoint place;
    struct string_list addresses; /* those not yet tried, the next one last */
    bool connected;
    struct buffer unsent; /* after LWS_PRE bytes of room */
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

void http_client_send_take(struct http_client *client, struct http_request *request)
{
    struct exchange *exchange = xalloc(sizeof *exchange);
    *exchange = (struct exchange){.method = xstrdup(request->method),
                                  .place = request->endpoint,
                                  .response.to_head = text_equals(request->method, "HEAD"),
                                  .receive = request->receive,
                                  .context = request->context};
    struct endpoint *to = &exchange->place;
    if (request->body.size || !(exchange->response.to_head || text_equals(request->method, "GET")))
        buffer_printf(&to->headers, "Content-Length: %zu\r\n", request->body.size);
    buffer_printf(&exchange->unsent, "%*s", (int)LWS_PRE, "");
    if (!to->secure)
        buffer_printf(&exchange->unsent,
                      "%s %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n%s\r\n", request->method,
                      to->path, to->host_header, buffer_text(&to->headers));
    buffer_append(&exchange->unsent, buffer_text(&request->body), request->body.size);
    buffer_free(&request->body);
    request->endpoint = (struct endpoint){0};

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
    while (exchange->addresses.count)
        free(exchange->addresses.items[--exchange->addresses.count]);
    free(exchange->addresses.items);
    free(exchange->method);
    free(exchange);
}

static bool write_request(struct lws *connection, struct exchange *exchange)
{
    struct buffer *unsent = &exchange->unsent;
    bool secure = exchange->place.secure;
    if (secure)
        lws_client_http_body_pending(connection, 0);
    bool ok = unsent->size <= LWS_PRE ||
              lws_write(connection, (unsigned char *)unsent->data + LWS_PRE, unsent->size - LWS_PRE,
                        secure ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_RAW) >= 0;
    buffer_free(unsent);
    lws_set_timeout(connection, PENDING_TIMEOUT_USER_OK, ANSWER_SECONDS);
    return ok;
}

static bool write_secure_head(struct lws *connection, struct exchange *exchange, char **cursor,
                              size_t room)
{
    if (exchange->unsent.size > LWS_PRE) {
        lws_client_http_body_pending(connection, 1);
        lws_callback_on_writable(connection);
    }
    return web_client_append_headers(&exchange->place, cursor, room) == 0;
}

static bool pull_secure_body(struct lws *connection)
{
    char room[LWS_PRE + WEB_CLIENT_HEAD_BYTES];
    return lws_http_client_read(connection, &(char *){room + LWS_PRE},
                                &(int){WEB_CLIENT_HEAD_BYTES}) >= 0;
}

/* Says whether the exchange can go on. */
static bool advance(struct exchange *exchange, struct lws *connection,
                    enum lws_callback_reasons reason, void *in, size_t size)
{
    struct http_response *response = &exchange->response;
    switch (reason) {
    case LWS_CALLBACK_RAW_CONNECTED:
        exchange->connected = true;
        return lws_callback_on_writable(connection) >= 0;
    case LWS_CALLBACK_RAW_WRITEABLE:
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        return write_request(connection, exchange);
    case LWS_CALLBACK_RAW_RX:
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        return http_response_feed(response, in, size, &exchange->failure);
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        exchange->connected = true;
        return write_secure_head(connection, exchange, in, size);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        lws_set_timeout(connection, PENDING_TIMEOUT_USER_OK, ANSWER_SECONDS);
        return https_read_head(connection, response, &exchange->failure);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return pull_secure_body(connection);
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        web_client_explain(in, &exchange->failure);
        return false;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
    case LWS_CALLBACK_RAW_CLOSE:
    case LWS_CALLBACK_WSI_DESTROY:
        return false;
    default:
        return true;
    }
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    (void)user;
    struct exchange *exchange = connection ? lws_get_opaque_user_data(connection) : NULL;
    if (!exchange ||
        (advance(exchange, connection, reason, in, size) && !exchange->response.complete))
        return 0;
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

/* For a plain stream, libwebsockets would give up after a host's first address. */
static void resolve(struct exchange *exchange)
{
    const struct endpoint *place = &exchange->place;
    struct string_list *addresses = &exchange->addresses;
    if (place->secure) {
        VECTOR_PUSH(addresses, xstrdup(place->host));
        return;
    }
    if (text_equals(place->host, "localhost")) {
        VECTOR_PUSH(addresses, xstrdup("::1"));
        VECTOR_PUSH(addresses, xstrdup("127.0.0.1"));
        return;
    }
    struct addrinfo *all = NULL;
    int status =
        getaddrinfo(place->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &all);
    if (status != 0) {
        error_set(&exchange->failure, ERROR_BROWSER, "%s", gai_strerror(status));
        return;
    }
    for (const struct addrinfo *one = all; one; one = one->ai_next) {
        char text[NI_MAXHOST];
        if (getnameinfo(one->ai_addr, one->ai_addrlen, text, sizeof text, NULL, 0,
                        NI_NUMERICHOST) == 0)
            VECTOR_PUSH(addresses, xstrdup(text));
    }
    freeaddrinfo(all);
}

/* Tries the addresses that are left, and concludes the exchange if there are none. */
static void connect_next(struct http_client *client, struct exchange *exchange)
{
    while (!exchange->connected && exchange->addresses.count) {
        free(exchange->place.host);
        exchange->place.host = exchange->addresses.items[--exchange->addresses.count];
        exchange->failure = (struct error){0};
        exchange->closed = false;
        if (web_client_connect(client->context, &exchange->place, exchange->method, exchange)) {
            TAILQ_INSERT_TAIL(&client->active, exchange, link);
            client->active_count++;
            return;
        }
        web_client_explain(NULL, &exchange->failure);
    }
    conclude(exchange);
}

static void connect_waiting(struct http_client *client)
{
    struct exchange *exchange;
    while (client->active_count < MAX_CONNECTIONS && (exchange = next_waiting(client))) {
        if (exchange->place.secure && strlen(exchange->place.path) > WEB_CLIENT_PATH_BYTES)
            error_set(&exchange->failure, ERROR_BROWSER,
                      "an https path and query can be up to %d bytes", WEB_CLIENT_PATH_BYTES);
        else
            resolve(exchange);
        connect_next(client, exchange);
    }
}

static void follow_up_closed(struct http_client *client)
{
    for (struct exchange *exchange = TAILQ_FIRST(&client->active), *next; exchange;
         exchange = next) {
        next = TAILQ_NEXT(exchange, link);
        if (exchange->closed) {
            TAILQ_REMOVE(&client->active, exchange, link);
            client->active_count--;
            connect_next(client, exchange);
        }
    }
}

static void serve(void *context)
{
    struct http_client *client = context;
    while (!atomic_load(&client->stopping) && lws_service(client->context, 0) >= 0) {
        follow_up_closed(client);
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

struct awaited {
    struct http_response *response;
    struct error failure;
    atomic_bool done;
};

static void on_awaited(void *context, struct http_response *response, const struct error *failure)
{
    struct awaited *awaited = context;
    error_forward(&awaited->failure, failure);
    if (response) {
        *awaited->response = *response;
        *response = (struct http_response){0};
    }
    atomic_store(&awaited->done, true);
}

bool http_get(const struct endpoint *endpoint, struct wait wait, struct http_response *response,
              struct error *err)
{
    struct http_client *client = http_client_new(endpoint->secure, err);
    if (!client)
        return false;
    struct awaited awaited = {response};
    http_client_send_take(client,
                          &(struct http_request){"GET", endpoint_copy(endpoint),
                                                 .receive = on_awaited, .context = &awaited});
    bool ok = true;
    while (ok && !atomic_load(&awaited.done))
        ok = wait_sleep(wait, MILLISECOND_US, err);
    http_client_free(client);
    return ok && error_forward(err, &awaited.failure);
}
