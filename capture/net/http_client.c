#include "capture/net/http_client.h"

#define CURL_DISABLE_TYPECHECK /* its macros call the functions by their own names */
#include <curl/curl.h>
#include <string.h>

#include "util/queue.h"
#include "util/shared_library.h"
#include "util/text.h"
#include "util/thread.h"
#include "util/wait_group.h"

#define MAX_TRANSFERS 32
#define CONNECT_SECONDS 30L
#define ANSWER_SECONDS 120L

/* clang-format off */
#define CURL_FUNCTIONS(X)                                                              \
    X(curl_global_init) X(curl_slist_append) X(curl_slist_free_all)                    \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_strerror) X(curl_easy_cleanup)   \
    X(curl_multi_init) X(curl_multi_add_handle) X(curl_multi_remove_handle)            \
    X(curl_multi_perform) X(curl_multi_poll) X(curl_multi_wakeup)                      \
    X(curl_multi_info_read) X(curl_multi_cleanup)
/* clang-format on */

static struct {
    CURL_FUNCTIONS(SHARED_FUNCTION)
} lib;

static void bind_functions(struct shared_library *library)
{
#define FIND(name) lib.name = shared_library_find(library, #name);
    CURL_FUNCTIONS(FIND)
#undef FIND
    if (!library->failure.code)
        lib.curl_global_init(CURL_GLOBAL_DEFAULT);
}

static struct shared_library libcurl = {
    .files = {"libcurl.so.4"},
    .need = "HTTP needs libcurl (install the libcurl4 package)",
    .bind = bind_functions,
};

struct transfer {
    CURL *handle;
    struct curl_slist *headers;
    struct buffer body;
    struct http_response response;
    struct error failure;
    http_receiver *receive;
    void *context;
};

struct http_client {
    CURLM *multi;
    struct thread thread;
    atomic_bool stopping;
    struct queue *waiting;
    struct transfer *active[MAX_TRANSFERS]; /* the thread's */
    size_t active_count;
};

void http_response_free(struct http_response *response)
{
    for (size_t i = 0; i < response->headers.count; i++) {
        free(response->headers.items[i].name);
        free(response->headers.items[i].value);
    }
    free(response->headers.items);
    free(response->phrase);
    buffer_free(&response->body);
    *response = (struct http_response){0};
}

/* One transfer */

static size_t on_head_line(char *bytes, size_t one, size_t size, void *context)
{
    struct http_response *response = &((struct transfer *)context)->response;
    char *line = xstrndup(bytes, one * size);
    line[strcspn(line, "\r\n")] = '\0';
    char *rest = line + strcspn(line, " :");
    if (*rest == ' ' && text_starts_with(line, "HTTP/")) {
        http_response_free(response); /* of an interim answer, such as 103 */
        response->status = (int)strtol(rest, &rest, 10);
        response->phrase = xstrdup(rest + strspn(rest, " "));
    } else if (*rest == ':') {
        VECTOR_PUSH(&response->headers,
                    (struct http_header){.name = xstrndup(line, rest - line),
                                         .value = xstrdup(rest + 1 + strspn(rest + 1, " \t"))});
    }
    free(line);
    return size;
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context)
{
    struct transfer *transfer = context;
    if (transfer->response.body.size + one * size > HTTP_BODY_LIMIT_BYTES) {
        error_set(&transfer->failure, ERROR_BROWSER, "the answer is larger than %zu MiB",
                  HTTP_BODY_LIMIT_BYTES >> 20);
        return 0;
    }
    buffer_append(&transfer->response.body, bytes, size);
    return size;
}

static void add_header(struct transfer *transfer, const char *line)
{
    transfer->headers = lib.curl_slist_append(transfer->headers, line);
    if (!transfer->headers)
        abort();
}

/* To libcurl, "Name:" means to leave out a header of its own, and "Name;" is an empty one. */
static void set_headers(struct transfer *transfer, const struct endpoint *to)
{
    char *lines = xasprintf("Host: %s\r\n%s", to->host_header, buffer_text(&to->headers));
    char *rest;
    for (char *line = strtok_r(lines, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        char *colon = strchr(line, ':');
        if (text_equals(colon, ": "))
            memcpy(colon, ";", 2);
        add_header(transfer, line);
    }
    free(lines);
    add_header(transfer, "Content-Type:");
    add_header(transfer, "Expect:");
    lib.curl_easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, transfer->headers);
}

static void set_destination(CURL *handle, const struct endpoint *to)
{
    char *url = xasprintf(strchr(to->host, ':') ? "%s://[%s]:%d/" : "%s://%s:%d/",
                          to->secure ? "https" : "http", to->host, to->port);
    lib.curl_easy_setopt(handle, CURLOPT_URL, url);
    free(url);
    lib.curl_easy_setopt(handle, CURLOPT_REQUEST_TARGET, to->path);
    lib.curl_easy_setopt(handle, CURLOPT_PROXY, "");
    lib.curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    lib.curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, to->any_certificate ? 0L : 1L);
    lib.curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, to->any_certificate ? 0L : 2L);
    /* OpenSSL heeds this for the WebSocket that may follow. */
    const char *authorities = getenv("SSL_CERT_FILE");
    if (authorities && *authorities)
        lib.curl_easy_setopt(handle, CURLOPT_CAINFO, authorities);
}

static void set_method(struct transfer *transfer, const char *method)
{
    CURL *handle = transfer->handle;
    lib.curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    if (text_equals(method, "HEAD")) {
        lib.curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    } else if (transfer->body.size || !text_equals(method, "GET")) {
        lib.curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)transfer->body.size);
        lib.curl_easy_setopt(handle, CURLOPT_POSTFIELDS, buffer_text(&transfer->body));
    }
}

static struct transfer *transfer_new_take(struct http_request *request)
{
    CURL *handle = lib.curl_easy_init();
    if (!handle)
        abort();
    struct transfer *transfer = xalloc(sizeof *transfer);
    *transfer = (struct transfer){.handle = handle,
                                  .body = request->body,
                                  .receive = request->receive,
                                  .context = request->context};
    request->body = (struct buffer){0};
    set_destination(handle, &request->endpoint);
    set_method(transfer, request->method);
    set_headers(transfer, &request->endpoint);
    endpoint_free(&request->endpoint);
    lib.curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    lib.curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    lib.curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    lib.curl_easy_setopt(handle, CURLOPT_TIMEOUT, ANSWER_SECONDS);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Or an interrupted transfer would wait for the name server. */
    lib.curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
    lib.curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_head_line);
    lib.curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    lib.curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    lib.curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    return transfer;
}

static const char *explain(CURLcode result)
{
    switch (result) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CONNECT_ERROR:
        return ENDPOINT_TLS_FAILURE;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_RECV_ERROR:
        return "the connection closed before the answer was whole";
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
        return "the answer is not HTTP";
    default:
        return lib.curl_easy_strerror(result);
    }
}

/* Tells the receiver, and frees the transfer. */
static void conclude(struct transfer *transfer)
{
    const struct error *failure = &transfer->failure;
    transfer->receive(transfer->context, failure->code ? NULL : &transfer->response, failure);
    lib.curl_easy_cleanup(transfer->handle);
    lib.curl_slist_free_all(transfer->headers);
    http_response_free(&transfer->response);
    buffer_free(&transfer->body);
    free(transfer);
}

static void interrupt(void *item)
{
    struct transfer *transfer = item;
    error_set(&transfer->failure, ERROR_CANCELLED, "interrupted");
    conclude(transfer);
}

/* The client */

static struct transfer *deactivate(struct http_client *client, size_t index)
{
    struct transfer *transfer = client->active[index];
    client->active[index] = client->active[--client->active_count];
    lib.curl_multi_remove_handle(client->multi, transfer->handle);
    return transfer;
}

static void conclude_finished(struct http_client *client)
{
    int left;
    for (const CURLMsg *done; (done = lib.curl_multi_info_read(client->multi, &left));) {
        size_t index = 0;
        while (client->active[index]->handle != done->easy_handle)
            index++;
        if (done->data.result != CURLE_OK)
            error_set(&client->active[index]->failure, ERROR_BROWSER, "%s",
                      explain(done->data.result));
        conclude(deactivate(client, index));
    }
}

static void activate_waiting(struct http_client *client)
{
    struct transfer *transfer;
    while (client->active_count < MAX_TRANSFERS &&
           (transfer = queue_pop(client->waiting, wait_for(0)))) {
        lib.curl_multi_add_handle(client->multi, transfer->handle);
        client->active[client->active_count++] = transfer;
    }
}

static void serve(void *context)
{
    struct http_client *client = context;
    for (int running; !atomic_load(&client->stopping);) {
        lib.curl_multi_perform(client->multi, &running);
        conclude_finished(client);
        activate_waiting(client);
        lib.curl_multi_poll(client->multi, NULL, 0, INT_MAX, NULL);
    }
}

struct http_client *http_client_new(struct error *err)
{
    if (!shared_library_load(&libcurl, err))
        return NULL;
    CURLM *multi = lib.curl_multi_init();
    if (!multi) {
        error_set(err, ERROR_SYSTEM, "cannot set up a network client");
        return NULL;
    }
    struct http_client *client = xalloc(sizeof *client);
    *client = (struct http_client){.multi = multi, .waiting = queue_new(SIZE_MAX, interrupt)};
    thread_start(&client->thread, "tabcap-fetch", serve, client);
    return client;
}

void http_client_send_take(struct http_client *client, struct http_request *request)
{
    queue_push_take(client->waiting, transfer_new_take(request), 0);
    lib.curl_multi_wakeup(client->multi);
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    atomic_store(&client->stopping, true);
    lib.curl_multi_wakeup(client->multi);
    thread_join(&client->thread);
    while (client->active_count)
        interrupt(deactivate(client, client->active_count - 1));
    queue_free(client->waiting);
    lib.curl_multi_cleanup(client->multi);
    free(client);
}

/* One request */

struct awaited {
    struct http_response *response;
    struct error failure;
    struct wait_group answer;
};

static void on_awaited(void *context, struct http_response *response, const struct error *failure)
{
    struct awaited *awaited = context;
    error_forward(&awaited->failure, failure);
    if (response) {
        *awaited->response = *response;
        *response = (struct http_response){0};
    }
    wait_group_done(&awaited->answer);
}

bool http_get(const struct endpoint *endpoint, struct wait wait, struct http_response *response,
              struct error *err)
{
    struct http_client *client = http_client_new(err);
    if (!client)
        return false;
    struct awaited awaited = {.response = response, .answer = WAIT_GROUP_INITIALIZER};
    wait_group_add(&awaited.answer);
    http_client_send_take(client, &(struct http_request){.method = "GET",
                                                         .endpoint = endpoint_copy(endpoint),
                                                         .receive = on_awaited,
                                                         .context = &awaited});
    bool ok = wait_group_await(&awaited.answer, wait, err);
    http_client_free(client);
    return ok && error_forward(err, &awaited.failure);
}
