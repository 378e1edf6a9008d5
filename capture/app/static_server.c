/* Serves a folder on a free loopback port, from a thread of its own. */
#include <fcntl.h>
#include <inttypes.h>
#include <libwebsockets.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "capture/app/app.h"
#include "capture/app/module_text.h"
#include "capture/app/static_files.h"
#include "util/files.h"
#include "util/text.h"
#include "util/thread.h"

#define CHUNK_BYTES 65536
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

struct header {
    char value[2048];
};

static struct header header_of(struct lws *connection, enum lws_token_indexes token)
{
    struct header header = {0};
    lws_hdr_copy(connection, header.value, sizeof header.value, token);
    return header;
}

/* A site could point a name of its own at 127.0.0.1, and so read the folder. */
static bool is_addressed_to_us(struct lws *connection)
{
    struct header host = header_of(connection, WSI_TOKEN_HOST);
    host.value[strcspn(host.value, ":")] = '\0';
    return text_equals(host.value, "127.0.0.1") || text_equals(host.value, "localhost") ||
           text_ends_with(host.value, ".localhost");
}

static void append_encoded(struct buffer *out, const char *prefix, const char *text)
{
    size_t room = 3 * strlen(text) + 4;
    buffer_puts(out, prefix);
    buffer_commit(out, strlen(lws_urlencode(buffer_reserve(out, room), text, (int)room)));
}

/* The links in a folder's index.html only work from a URL that ends with a slash. */
static void set_redirect(struct response *response, struct lws *connection, const char *path)
{
    struct buffer location = {0};
    append_encoded(&location, "./", strrchr(path, '/') + 1);
    buffer_putc(&location, '/');
    struct header field;
    for (int i = 0; lws_hdr_copy_fragment(connection, field.value, sizeof field.value,
                                          WSI_TOKEN_HTTP_URI_ARGS, i) > 0;
         i++) {
        char *value = field.value;
        append_encoded(&location, i ? "&" : "?", strsep(&value, "="));
        if (value)
            append_encoded(&location, "=", value);
    }
    response->location = buffer_release(&location);
    set_text(response, 302, "text/plain", "");
}

static void choose_response(struct response *response, struct lws *connection, const char *root,
                            const char *path)
{
    bool navigation = strstr(header_of(connection, WSI_TOKEN_HTTP_ACCEPT).value, "text/html");
    char *file = static_files_find(root, path, navigation);
    char *index = xasprintf("%s/index.html", path);
    if (!is_addressed_to_us(connection))
        set_text(response, 403, "text/plain", "this server only answers to 127.0.0.1\n");
    else if (!lws_hdr_total_length(connection, WSI_TOKEN_GET_URI) &&
             !lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI))
        set_text(response, 405, "text/plain", "only GET and HEAD\n");
    else if (text_ends_with(file, index))
        set_redirect(response, connection, path);
    else if (file)
        set_file(response, file, header_of(connection, WSI_TOKEN_HTTP_RANGE).value);
    else if (text_equals(path, "/"))
        set_text(response, 200, "text/html", BLANK_PAGE);
    else
        set_text(response, 404, "text/plain", "not found\n");
    free(index);
    free(file);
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
    /* The body of a refused request is still unread. */
    buffer_puts(&head, response->status == 405 ? "Connection: close\r\n\r\n" : "\r\n");
    int written = lws_write(connection, (unsigned char *)head.data + LWS_PRE, head.size - LWS_PRE,
                            LWS_WRITE_HTTP_HEADERS);
    buffer_free(&head);
    lws_callback_on_writable(connection);
    return written < 0 ? -1 : 0;
}

static int send_body(struct lws *connection, struct response *response)
{
    unsigned char chunk[LWS_PRE + CHUNK_BYTES];
    struct byte_range *unsent = &response->unsent;
    ssize_t size = MIN(unsent->end - unsent->start, CHUNK_BYTES);
    if (size == 0) {
        bool keep_open = response->status != 405;
        response_clear(response);
        return keep_open && !lws_http_transaction_completed(connection) ? 0 : -1;
    }
    if (response->text.size)
        memcpy(chunk + LWS_PRE, response->text.data + unsent->start, size);
    else
        size = pread(response->fd, chunk + LWS_PRE, size, unsent->start);
    if (size <= 0 || lws_write(connection, chunk + LWS_PRE, size, LWS_WRITE_HTTP) < 0)
        return -1;
    unsent->start += size;
    lws_callback_on_writable(connection);
    return 0;
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    (void)size;
    struct response *response = user;
    if (reason == LWS_CALLBACK_HTTP) {
        const struct static_server *server = lws_context_user(lws_get_context(connection));
        response_clear(response);
        choose_response(response, connection, server->app.static_root, in);
        /* A media element stops reading for as long as it likes. */
        lws_set_timeout(connection, NO_PENDING_TIMEOUT, 0);
        int status = send_head(connection, response);
        if (lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI))
            response->unsent.start = response->unsent.end;
        return status;
    }
    if (reason == LWS_CALLBACK_HTTP_WRITEABLE && response && response->status)
        return send_body(connection, response);
    if ((reason == LWS_CALLBACK_CLOSED_HTTP || reason == LWS_CALLBACK_HTTP_DROP_PROTOCOL) &&
        response)
        response_clear(response);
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
        {"http", on_event, sizeof(struct response), .tx_packet_size = CHUNK_BYTES},
        {0},
    };
    struct static_server *server = xalloc(sizeof *server);
    struct lws_context_creation_info info = {
        .iface = "127.0.0.1",
        /* With IPv6 on, libwebsockets would listen on every interface. */
        .options = LWS_SERVER_OPTION_DISABLE_IPV6,
        .protocols = protocols,
        .user = server,
        .gid = -1,
        .uid = -1,
        .fd_limit_per_thread = 1024,
        .max_http_header_data = 32768,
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
