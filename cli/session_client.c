#include "cli/session_client.h"

#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/print.h"
#include "cli/session_protocol.h"
#include "util/json_write.h"

#define DEFAULT_TIMEOUT_US (30 * SECOND_US)
/* An owner that was started a moment ago may not listen yet. */
#define CONNECT_US SECOND_US
#define RETRY_US (10 * MILLISECOND_US)
/* How long an owner may be silent: while there is time left, and after that. */
#define SILENCE_US (15 * SECOND_US)
#define LATE_SILENCE_US (3 * SECOND_US)

const struct option_group session_options = {
    .title = "Session",
    .size = sizeof(char *),
    .rows = (const struct option[]){{"session", OPTION_TEXT, 0, "NAME",
                                     "the session to use (default: the only one open here)"},
                                    {0}},
    .from_environment = true,
};

const struct option_group timeout_options = {
    .title = "Session",
    .size = sizeof(int64_t),
    .rows = (const struct option[]){{"timeout", OPTION_SECONDS, 0, "SECONDS",
                                     "the most that the command may take", "30"},
                                    {0}},
    .from_environment = true,
};

static void print_line(void *context, enum line_kind kind, const char *text)
{
    const bool *json = invocation_field(context, "json");
    if (kind == LINE_NOTE || (json && *json))
        print_note("%s", text);
    else
        print_text("%s\n", text);
}

/* Returns whether it was the last. */
static bool take_message(const struct session_question *question, const cJSON *message,
                         struct run_result *result)
{
    line_reader *read = question->read ? question->read : print_line;
    void *context = question->read ? question->read_context : (void *)question->call;
    const char *text;
    if ((text = json_string(message, "log", NULL)))
        read(context, LINE_FROM_PAGE, text);
    else if ((text = json_string(message, "note", NULL)))
        read(context, LINE_NOTE, text);
    else if ((text = json_string(message, "stage", NULL)))
        print_progress(NULL, text, json_number(message, "fraction", 0));
    else if (json_get(message, "result"))
        protocol_read_result(json_get(message, "result"), result);
    return json_get(message, "result");
}

static bool report_loss(int fd, const struct error *cause, struct wait wait, struct error *err)
{
    if (cause->code != ERROR_TIMEOUT)
        return error_set(err, ERROR_BROWSER, "the session ended before it answered (%s)",
                         cause->message);
    return error_set(err, clock_now_us() < wait.deadline_us ? ERROR_SYSTEM : ERROR_TIMEOUT,
                     "the session's owner, process %d, does not answer; is it stopped?",
                     session_socket_peer(fd));
}

/* Sends and frees the request, and closes the connection. */
static bool converse(int fd, struct buffer *request, const struct session_question *question,
                     struct wait wait, struct run_result *result)
{
    struct protocol_reader reader = {fd};
    /* If this fails, what the owner says or fails to say tells why. */
    protocol_send(fd, request, wait);
    for (bool done = false; !done;) {
        if (cancel_requested(wait.cancel)) {
            shutdown(fd, SHUT_WR);
            wait.cancel = NULL;
        }
        struct wait patience = wait_within(wait, SILENCE_US);
        patience.deadline_us = MAX(patience.deadline_us, clock_now_us() + LATE_SILENCE_US);
        struct error failure = {0};
        cJSON *message = protocol_receive(&reader, patience, &failure);
        if (message)
            done = take_message(question, message, result);
        else if (failure.code != ERROR_CANCELLED)
            done = !report_loss(fd, &failure, wait, &result->error);
        cJSON_Delete(message);
    }
    buffer_free(&reader.unread);
    close(fd);
    return !result->error.code;
}

static cJSON *ask_status(int fd)
{
    struct buffer text = {0};
    struct run_result result = {0};
    pid_t pid = session_socket_peer(fd);
    json_write(&text, "{schemaVersion:%d,command:%s}", PROTOCOL_VERSION, PROTOCOL_STATUS);
    converse(fd, &text, &(struct session_question){&(struct invocation){0}}, wait_for(0), &result);
    if (result.members)
        json_write_tree(&text, result.members);
    else if (result.error.code == ERROR_TIMEOUT)
        json_write(&text, "{name:null,pid:%d,state:'unresponsive'}", pid);
    cJSON *status = text.size ? json_parse(text.data, text.size) : NULL;
    run_result_free(&result);
    buffer_free(&text);
    return status;
}

cJSON *session_survey(const struct session_folder *folder, bool all)
{
    cJSON *sessions = cJSON_CreateArray();
    struct string_list sockets = {0};
    session_sockets_list(folder, all, &sockets);
    for (size_t i = 0; i < sockets.count; i++) {
        int fd = session_socket_connect(folder, sockets.items[i]);
        if (fd >= 0)
            cJSON_AddItemToArray(sessions, ask_status(fd));
    }
    string_list_free(&sockets);
    return sessions;
}

static void report_no_match(const struct session_folder *folder, const char *session,
                            struct error *err)
{
    struct buffer names = {0};
    cJSON *sessions = session_survey(folder, false);
    const cJSON *each;
    cJSON_ArrayForEach (each, sessions)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", json_string(each, "name", "?"));
    if (!session && names.size)
        error_set(err, ERROR_USAGE, "several sessions are open here, so name one: %s", names.data);
    else if (names.size)
        error_set(err, ERROR_USAGE, "no session named \"%s\" is open in %s, only: %s", session,
                  folder->working_directory, names.data);
    else
        error_set(err, ERROR_USAGE, "no session is open in %s; \"tabcap open %s\" starts one",
                  folder->working_directory, session ? session : "NAME");
    cJSON_Delete(sessions);
    buffer_free(&names);
}

static int find_owner(const struct session_folder *folder, const char *session, struct wait wait,
                      struct error *err)
{
    wait = wait_within(wait, CONNECT_US);
    int fd = -1;
    size_t matches;
    do {
        struct string_list sockets = {0};
        if (session)
            VECTOR_PUSH(&sockets, session_socket_name(folder, session));
        else
            session_sockets_list(folder, false, &sockets);
        matches = sockets.count;
        if (matches == 1)
            fd = session_socket_connect(folder, sockets.items[0]);
        string_list_free(&sockets);
    } while (fd < 0 && matches <= 1 && wait_sleep(wait, RETRY_US, NULL));
    if (fd < 0 && wait_check((struct wait){INT64_MAX, wait.cancel}, err))
        report_no_match(folder, session, err);
    return fd;
}

bool session_ask(const struct session_question *question, struct run_result *result)
{
    const struct invocation *call = question->call;
    const int64_t *timeout_us = invocation_field(call, "timeout");
    struct wait wait = wait_for(timeout_us && *timeout_us ? *timeout_us : DEFAULT_TIMEOUT_US);
    wait.cancel = call->progress.cancel;
    struct session_folder folder;
    int fd = session_folder_open(&folder, &result->error)
                 ? find_owner(&folder, question->session, wait, &result->error)
                 : -1;
    session_folder_close(&folder);
    if (fd < 0)
        return false;
    struct buffer request = {0};
    json_write(&request, "{schemaVersion:%d,command:%s,timeoutMs:%.3f", PROTOCOL_VERSION,
               call->command->name, (double)(wait.deadline_us - clock_now_us()) / MILLISECOND_US);
    protocol_write_invocation(&request, call);
    json_write(&request, "%p}", question->members ? question->members : "");
    return converse(fd, &request, question, wait, result);
}

bool session_print(const struct invocation *call, struct run_result *result, struct error *err)
{
    const bool *wants_json = invocation_field(call, "json");
    enum error_code code = result->error.code;
    if (wants_json && *wants_json) {
        struct buffer json = {0};
        run_result_write(&json, result, NULL);
        print_json(&json);
    } else {
        print_text("%s", buffer_text(&result->report));
    }
    if (code)
        print_note("%s", run_result_message(result));
    run_result_free(result);
    return !code || error_set(err, code, "%s", "");
}

bool session_forward(const struct invocation *call, struct error *err)
{
    const char *const *session = invocation_options(call, &session_options);
    struct run_result result = {0};
    session_ask(&(struct session_question){call, *session}, &result);
    return session_print(call, &result, err);
}
