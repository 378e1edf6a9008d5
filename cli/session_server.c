#include "cli/session_server.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/session_dispatch.h"
#include "cli/session_protocol.h"
#include "cli/session_socket.h"
#include "util/json_write.h"
#include "util/platform.h"
#include "util/text.h"
#include "util/thread.h"

#define POLL_MS 100
#define REQUEST_US (30 * SECOND_US)
#define PROGRESS_PERIOD_US (100 * MILLISECOND_US)

struct client {
    struct session_server *server;
    int fd;
    struct thread thread;
    struct cancel gone;
    atomic_bool done;

    pthread_mutex_t sending;
    bool deaf;
    int64_t last_sent_us;
};

struct session_server {
    struct session_server_config config;
    struct thread acceptor;
    VECTOR(struct client *) clients; /* the acceptor's */
    struct cancel ended;

    pthread_mutex_t lock;
    pthread_cond_t closed;
    const struct run_result *outcome;
};

/* Talking to a client */

/* Needs the lock. A client that does not read holds up only itself, until the session closes. */
static void transmit(struct client *client, struct buffer *message)
{
    struct wait wait = {INT64_MAX, client->server->config.closing};
    client->deaf = client->deaf || !protocol_send(client->fd, message, wait);
    client->last_sent_us = clock_now_us();
    buffer_free(message);
}

static void tell(struct client *client, struct buffer *message)
{
    pthread_mutex_lock(&client->sending);
    transmit(client, message);
    pthread_mutex_unlock(&client->sending);
}

/* Sends progress, or with no `stage` a heartbeat, if one is due and there is no need to wait. */
static void offer(struct client *client, int64_t period_us, const char *stage, double fraction)
{
    if (pthread_mutex_trylock(&client->sending) != 0)
        return;
    if (clock_now_us() - client->last_sent_us >= period_us &&
        poll(&(struct pollfd){client->fd, POLLOUT}, 1, 0) > 0) {
        struct buffer message = {0};
        if (stage)
            json_write(&message, "{stage:%s,fraction:%.3f}", stage, fraction);
        else
            json_write(&message, "{}");
        transmit(client, &message);
    }
    pthread_mutex_unlock(&client->sending);
}

static void on_progress(void *client, const char *stage, double fraction)
{
    offer(client, PROGRESS_PERIOD_US, stage, fraction);
}

static void on_line(void *client, enum line_kind kind, const char *text)
{
    struct buffer message = {0};
    json_write(&message, "{%s:%s}", kind == LINE_FROM_PAGE ? "log" : "note", text);
    tell(client, &message);
}

/* Serving a request */

void session_server_describe(const struct session_server *server, cJSON **object)
{
    json_set(object, "name:%s,folder:%s,pid:%d", server->config.name,
             server->config.working_directory, getpid());
    session_describe(server->config.session, object);
}

static const struct run_result *await_close(struct session_server *server)
{
    cancel_request(server->config.closing);
    pthread_mutex_lock(&server->lock);
    while (!server->outcome)
        pthread_cond_wait(&server->closed, &server->lock);
    pthread_mutex_unlock(&server->lock);
    return server->outcome;
}

static void serve_command(struct client *client, const cJSON *request, struct run_result *result)
{
    const struct session_server_config *config = &client->server->config;
    const struct session_caller caller = {.context = client,
                                          .say = on_line,
                                          .progress = {on_progress, client},
                                          .gone = &client->gone};
    /* The caller is in a folder of this name, which may have been made anew since we entered it. */
    if (chdir(config->working_directory) != 0)
        error_errno(&result->error, ERROR_SYSTEM, errno, "cannot enter %s",
                    config->working_directory);
    else
        session_dispatch(config->session, request, &caller, result);
}

static void answer(struct client *client, const cJSON *request)
{
    const char *command = json_string(request, "command", "");
    struct run_result result = {0};
    const struct run_result *reply = &result;
    if (text_equals(command, PROTOCOL_CLOSE))
        reply = await_close(client->server);
    else if (text_equals(command, PROTOCOL_STATUS))
        session_server_describe(client->server, &result.members);
    else
        serve_command(client, request, &result);
    struct buffer message = {0};
    protocol_write_result(&message, reply);
    tell(client, &message);
    run_result_free(&result);
}

static void serve(void *context)
{
    struct client *client = context;
    struct protocol_reader reader = {client->fd};
    struct wait wait = {clock_now_us() + REQUEST_US, &client->server->ended};
    cJSON *request = protocol_receive(&reader, wait, NULL);
    buffer_free(&reader.unread);
    if (request)
        answer(client, request);
    cJSON_Delete(request);
    atomic_store(&client->done, true);
    /* Which also wakes the acceptor. */
    shutdown(client->fd, SHUT_RDWR);
}

/* The thread that accepts clients, and sees them hang up while their own threads are busy */

static void admit(struct session_server *server)
{
    int fd = session_socket_accept(server->config.listener);
    /* Out of descriptors, the listener stays readable until a client leaves. */
    if (fd < 0 && (errno == EMFILE || errno == ENFILE))
        poll(NULL, 0, POLL_MS);
    if (fd < 0)
        return;
    struct client *client = xalloc(sizeof *client);
    *client = (struct client){server, fd, .sending = PTHREAD_MUTEX_INITIALIZER,
                              .last_sent_us = clock_now_us()};
    VECTOR_PUSH(&server->clients, client);
    thread_start(&client->thread, "tabcap-client", serve, client);
}

static void dismiss(struct client *client)
{
    thread_join(&client->thread);
    close(client->fd);
    free(client);
}

static void watch(struct session_server *server)
{
    size_t count = server->clients.count;
    struct client **clients = server->clients.items;
    struct pollfd *watched = xalloc((count + 1) * sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){cancel_requested(&clients[i]->gone) ? -1 : clients[i]->fd,
                                     platform_poll_peer_closed};
    watched[count] = (struct pollfd){server->config.listener, POLLIN};
    poll(watched, count + 1, POLL_MS);
    for (size_t i = count; i-- > 0;) {
        if (watched[i].revents)
            cancel_request(&clients[i]->gone);
        if (atomic_load(&clients[i]->done)) {
            dismiss(clients[i]);
            clients[i] = clients[--server->clients.count];
        } else {
            offer(clients[i], PROTOCOL_HEARTBEAT_US, NULL, 0);
        }
    }
    if (watched[count].revents)
        admit(server);
    free(watched);
}

static void accept_clients(void *context)
{
    struct session_server *server = context;
    while (!cancel_requested(&server->ended))
        watch(server);
    for (size_t i = 0; i < server->clients.count; i++)
        dismiss(server->clients.items[i]);
}

struct session_server *session_server_start(const struct session_server_config *config)
{
    struct session_server *server = xalloc(sizeof *server);
    *server = (struct session_server){*config, .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .closed = PTHREAD_COND_INITIALIZER};
    thread_start(&server->acceptor, "tabcap-accept", accept_clients, server);
    return server;
}

void session_server_end(struct session_server *server, const struct run_result *outcome)
{
    pthread_mutex_lock(&server->lock);
    server->outcome = outcome;
    pthread_cond_broadcast(&server->closed);
    pthread_mutex_unlock(&server->lock);
    cancel_request(&server->ended);
    thread_join(&server->acceptor);
    free(server->clients.items);
    free(server);
}
