/* Serves a folder on a free loopback port, from a thread of its own. */
#include <fcntl.h>
#include <inttypes.h>
#include <libwebsockets.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "capture/app/module_text.h"
#include "capture/app/request_head.h"
#include "capture/app/servers.h"
#include "capture/app/static_files.h"
#include "util/files.h"
#include "util/text.h"
#include "util/thread.h"
#include "util/url.h"

#define CHUNK_BYTES 65536
/* Twice the longest URL that Chromium sends. */
#define MAX_REQUEST_BYTES (4 << 20)
#define HEAD_END "\r\n\r\n"
#define BLANK_PAGE "<!doctype html><meta charset=\"utf-8\"><title></title><body></body>"

struct static_server {
    struct app app;
    struct lws_context *context;
    struct thread thread;
    atomic_bool stopping;
};

/* One connection's current response. Its body is `text`, or else the open file. */
struct response {
    int status;
    const char *type;
    char *location;
    struct buffer text;
    bool has_file;
    int fd;
    int64_t size;
    struct byte_range unsent;
    bool head_only;
    bool head_sent;
    bool closes;
};

struct client {
    struct buffer unread;
    struct response response; /* its status is 0 between requests */
};

static void response_clear(struct response *response)
{
    if (response->has_file)
        close(response->fd);
    buffer_free(&response->text);
    free(response->location);
    *response = (struct response){0};
}

static void set_text(struct response *response, int status, const char *type, const char *text)
{
    response->status = status;
    response->type = type;
    buffer_puts(&response->text, text);
    response->size = response->unsent.end = (int64_t)response->text.size;
}

static char *resolve_api(void *context, const char *specifier)
{
    (void)context;
    return module_is_api(specifier) ? xstrdup(APP_API_PATH) : NULL;
}

/* A script's helpers may lie in the folder, and import our module by its bare name. */
static bool set_helper(struct response *response, const char *file, const char *type)
{
    struct buffer code = {0};
    bool helper = text_starts_with(type, "text/javascript") &&
                  files_read(file, SCRIPT_LIMIT_BYTES, &code, NULL) && code.size &&
                  (strstr(code.data, "tabcap") || strstr(code.data, "vitexec"));
    if (helper) {
        module_rewrite(&response->text, code.data, resolve_api, NULL);
        set_text(response, 200, type, "");
    }
    buffer_free(&code);
    return helper;
}

static void set_file(struct response *response, const char *file, const char *range)
{
    response->type = static_files_type(file);
    if (!set_helper(response, file, response->type)) {
        struct stat status;
        response->fd = open(file, O_RDONLY | O_CLOEXEC);
        response->has_file = response->fd >= 0;
        if (!response->has_file || fstat(response->fd, &status) != 0) {
            set_text(response, 403, "text/plain", "cannot read this file\n");
            return;
        }
        response->size = status.st_size;
    }
    response->status = static_files_range(range, response->size, &response->unsent);
}

/* A site could point a name of its own at 127.0.0.1, and so read the folder. */
static bool is_addressed_to_us(const struct request_head *head)
{
    char *host = xstrndup(head->host, strcspn(head->host, ":"));
    bool ours = text_equals(host, "127.0.0.1") || text_equals(host, "localhost") ||
                text_ends_with(host, ".localhost");
    free(host);
    return ours;
}

/* The links in a folder's index.html only work from a URL that ends with a slash. */
static void set_redirect(struct response *response, const struct request_head *head)
{
    response->location =
        xasprintf("./%s/%s%s", strrchr(head->path, '/') + 1, *head->query ? "?" : "", head->query);
    set_text(response, 302, "text/plain", "");
}

/* What follows a refused request, such as its body, is never read. */
static void refuse(struct response *response, int status, const char *text)
{
    set_text(response, status, "text/plain", text);
    response->closes = true;
}

static void choose_file(struct response *response, const struct request_head *head,
                        const char *root)
{
    struct buffer decoded = {0};
    url_decode(&decoded, head->path, strlen(head->path));
    const char *path = buffer_text(&decoded);
    bool navigation = strstr(head->accept, "text/html");
    char *file = strlen(path) == decoded.size ? static_files_find(root, path, navigation) : NULL;
    char *index = xasprintf("%s/index.html", path);
    if (text_ends_with(file, index))
        set_redirect(response, head);
    else if (file)
        set_file(response, file, head->range);
    else if (text_equals(head->path, "/"))
        set_text(response, 200, "text/html", BLANK_PAGE);
    else
        set_text(response, 404, "text/plain", "not found\n");
    free(index);
    free(file);
    buffer_free(&decoded);
}

static void choose_response(struct response *response, char *request, const char *root)
{
    struct request_head head;
    if (!request_head_parse(&head, request))
        refuse(response, 400, "not an HTTP request\n");
    else if (!is_addressed_to_us(&head))
        refuse(response, 403, "this server only answers to 127.0.0.1\n");
    else if (!text_equals(head.method, "GET") && !text_equals(head.method, "HEAD"))
        refuse(response, 405, "only GET and HEAD\n");
    else if (strcasestr(head.upgrade, "websocket"))
        refuse(response, 404, "this server has only files\n");
    else
        choose_file(response, &head, root);
    response->head_only = text_equals(head.method, "HEAD");
}

static int send_head(struct lws *connection, const struct response *response)
{
    const struct byte_range *range = &response->unsent;
    struct buffer head = {0};
    buffer_printf(&head, "%*s", (int)LWS_PRE, "");
    buffer_printf(&head,
                  "HTTP/1.1 %d \r\nContent-Type: %s\r\nContent-Length: %" PRId64
                  "\r\nAccept-Ranges: bytes\r\nCache-Control: no-cache\r\n",
                  response->status, response->type, range->end - range->start);
    if (response->status == 206)
        buffer_printf(&head, "Content-Range: bytes %" PRId64 "-%" PRId64 "/%" PRId64 "\r\n",
                      range->start, range->end - 1, response->size);
    if (response->status == 416)
        buffer_printf(&head, "Content-Range: bytes */%" PRId64 "\r\n", response->size);
    if (response->location)
        buffer_printf(&head, "Location: %s\r\n", response->location);
    buffer_puts(&head, response->closes ? "Connection: close\r\n\r\n" : "\r\n");
    int written = lws_write(connection, (unsigned char *)head.data + LWS_PRE, head.size - LWS_PRE,
                            LWS_WRITE_RAW);
    buffer_free(&head);
    return written < 0 ? -1 : 0;
}

static int send_body(struct lws *connection, struct response *response)
{
    unsigned char chunk[LWS_PRE + CHUNK_BYTES];
    struct byte_range *unsent = &response->unsent;
    ssize_t size = MIN(unsent->end - unsent->start, CHUNK_BYTES);
    if (response->text.size)
        memcpy(chunk + LWS_PRE, response->text.data + unsent->start, size);
    else
        size = pread(response->fd, chunk + LWS_PRE, size, unsent->start);
    if (size <= 0 || lws_write(connection, chunk + LWS_PRE, size, LWS_WRITE_RAW) < 0)
        return -1;
    unsent->start += size;
    return 0;
}

static void take_request(struct lws *connection, struct client *client)
{
    const struct static_server *server = lws_context_user(lws_get_context(connection));
    struct buffer *unread = &client->unread;
    char *end = memmem(buffer_text(unread), unread->size, HEAD_END, strlen(HEAD_END));
    if (client->response.status || !end)
        return;
    *end = '\0';
    choose_response(&client->response, unread->data, server->app.static_root);
    buffer_consume(unread, end - unread->data + strlen(HEAD_END));
    lws_callback_on_writable(connection);
}

static int send_more(struct lws *connection, struct client *client)
{
    struct response *response = &client->response;
    if (response->head_sent &&
        (response->head_only || response->unsent.start == response->unsent.end)) {
        if (response->closes)
            return -1;
        response_clear(response);
        take_request(connection, client);
        return 0;
    }
    int status =
        response->head_sent ? send_body(connection, response) : send_head(connection, response);
    response->head_sent = true;
    lws_callback_on_writable(connection);
    return status;
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    struct client *client = user;
    if (reason == LWS_CALLBACK_RAW_RX && !client->response.closes) {
        /* A media element stops reading for as long as it likes. */
        lws_set_timeout(connection, NO_PENDING_TIMEOUT, 0);
        buffer_append(&client->unread, in, size);
        take_request(connection, client);
        return client->unread.size > MAX_REQUEST_BYTES ? -1 : 0;
    }
    if (reason == LWS_CALLBACK_RAW_WRITEABLE && client->response.status)
        return send_more(connection, client);
    if (reason == LWS_CALLBACK_RAW_CLOSE && client) {
        response_clear(&client->response);
        buffer_free(&client->unread);
    }
    return 0;
}

static void serve(void *context)
{
    struct static_server *server = context;
    while (!atomic_load(&server->stopping) && lws_service(server->context, 0) >= 0)
        continue;
}

static void stop(struct app *app)
{
    struct static_server *server = (struct static_server *)app;
    atomic_store(&server->stopping, true);
    lws_cancel_service(server->context);
    thread_join(&server->thread);
    lws_context_destroy(server->context);
    free(server);
}

struct app *static_server_start(const char *root, struct error *err)
{
    static const struct app_ops ops = {.free = stop};
    static const struct lws_protocols protocols[] = {
        {"files", on_event, sizeof(struct client), .rx_buffer_size = CHUNK_BYTES,
         .tx_packet_size = CHUNK_BYTES},
        {0},
    };
    struct static_server *server = xalloc(sizeof *server);
    struct lws_context_creation_info info = {
        .iface = "127.0.0.1",
        /* With IPv6 on, libwebsockets would listen on every interface. */
        .options =
            LWS_SERVER_OPTION_DISABLE_IPV6 | LWS_SERVER_OPTION_ADOPT_APPLY_LISTEN_ACCEPT_CONFIG,
        .listen_accept_role = "raw-skt",
        .listen_accept_protocol = "files",
        .protocols = protocols,
        .user = server,
        .gid = -1,
        .uid = -1,
        .fd_limit_per_thread = 1024,
    };
    lws_set_log_level(0, NULL);
    server->context = lws_create_context(&info);
    struct lws_vhost *host =
        server->context ? lws_get_vhost_by_name(server->context, "default") : NULL;
    if (!host) {
        error_set(err, ERROR_BROWSER, "cannot listen on 127.0.0.1 to serve %s", root);
        free(server);
        return NULL;
    }
    server->app = (struct app){
        &ops, xasprintf("http://127.0.0.1:%d/", lws_get_vhost_listen_port(host)), xstrdup(root)};
    thread_start(&server->thread, "tabcap-http", serve, server);
    return &server->app;
}
