#include "cli/session_owner.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/detach.h"
#include "cli/evidence_commands.h"
#include "cli/print.h"
#include "cli/session_server.h"
#include "cli/session_socket.h"
#include "util/files.h"
#include "util/json_value.h"
#include "util/text.h"

#define CHECK_PERIOD_US (100 * MILLISECOND_US)

struct owner_choices {
    bool detach;
    int64_t idle_timeout_us;
    char *log_file;
};

const struct option_group owner_options = {
    .title = "Session",
    .size = sizeof(struct owner_choices),
    .rows =
        (const struct option[]){
            {"detach", OPTION_FLAG, offsetof(struct owner_choices, detach),
             .help = "return once the page is ready, and keep it open in the background"},
            {"idle-timeout", OPTION_SECONDS, offsetof(struct owner_choices, idle_timeout_us),
             "SECONDS", "close the session after this long without a command"},
            {"log-file", OPTION_PATH, offsetof(struct owner_choices, log_file), "FILE",
             "append the page's own log lines here; with --detach they are otherwise discarded"},
            {0},
        },
    .from_environment = true,
};

struct owner {
    const struct invocation *call;
    const struct owner_choices *choices;
    const char *name;
    bool json;
    int ready_fd;
    FILE *log;
    struct session_folder folder;
    struct cancel closing;
    struct session *session;
    struct session_server *server;
};

static void append_to_log(FILE *log, enum line_kind kind, const char *text)
{
    struct buffer line = {0};
    text_append_terminal(&line, text, strlen(text));
    fprintf(log, "%s%s\n", kind == LINE_NOTE ? "tabcap: " : "", buffer_text(&line));
    fflush(log);
    buffer_free(&line);
}

static void on_line(void *context, enum line_kind kind, const char *text)
{
    const struct owner *owner = context;
    if (owner->log)
        append_to_log(owner->log, kind, text);
    if (kind == LINE_NOTE || (owner->json && !owner->log))
        print_note("%s", text);
    else if (!owner->log)
        print_text("%s\n", text);
}

static bool open_log(struct owner *owner, struct error *err)
{
    const char *path = owner->choices->log_file;
    if (path && !(files_make_parents(path) && (owner->log = fopen(path, "ae"))))
        return error_errno(err, ERROR_USAGE, errno, "cannot write %s", path);
    return true;
}

static void announce(const struct owner *owner)
{
    if (owner->json) {
        struct buffer json = {0};
        cJSON *status = json_make("{schemaVersion:1,ok:true}");
        session_server_describe(owner->server, &status);
        json_write_tree(&json, status);
        cJSON_Delete(status);
        print_json(&json);
    } else {
        print_note("session \"%s\" is ready (process %d)", owner->name, getpid());
    }
    if (owner->choices->detach)
        detach_ready(owner->ready_fd);
}

/* Returns when there is a reason to close. Only that of a failure is an error. */
static void watch(struct owner *owner, struct error *err)
{
    int64_t idle_limit_us = owner->choices->idle_timeout_us;
    struct wait wait = {INT64_MAX, &owner->closing};
    while (wait_sleep(wait, CHECK_PERIOD_US, NULL) && session_check(owner->session, err)) {
        if (idle_limit_us && session_idle_us(owner->session) >= idle_limit_us) {
            session_pass_on(owner->session, LINE_NOTE,
                            "closing the session, as --idle-timeout asks");
            return;
        }
    }
}

static bool serve(struct owner *owner, int listener, struct error *err)
{
    owner->session =
        session_new(invocation_options(owner->call, &page_option_group),
                    invocation_options(owner->call, &shared_option_group), on_line, owner);
    session_keep_last(owner->session, invocation_given(owner->call, &keep_last_options));
    owner->server = session_server_start(&(struct session_server_config){
        owner->session, owner->name, owner->folder.working_directory, listener, &owner->closing});
    struct run_result outcome = {0};
    if (session_start(owner->session, &owner->closing, &outcome.error)) {
        announce(owner);
        watch(owner, &outcome.error);
    }
    cancel_request(&owner->closing);
    session_close(owner->session, &outcome);
    /* Before "close" is answered, so that its caller can open the name again at once. */
    session_socket_remove(&owner->folder, owner->name);
    error_forward(err, &outcome.error);
    if (outcome.error.code == ERROR_CANCELLED)
        outcome.error = (struct error){0};
    session_server_end(owner->server, &outcome);
    session_free(owner->session);
    if (err->code && owner->log)
        append_to_log(owner->log, LINE_NOTE, err->message);
    run_result_free(&outcome);
    return !err->code;
}

bool session_own(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &json_options);
    struct owner owner = {call, invocation_options(call, &owner_options), call->operands.items[0],
                          report->json, .closing = {.parent = call->progress.cancel}};
    if (!*owner.name)
        return error_set(err, ERROR_USAGE, "a session's name cannot be empty");
    if (!keep_last_check(invocation_given(call, &keep_last_options), err))
        return false;
    if (owner.choices->detach && !detach_begin(call->progress.cancel, &owner.ready_fd, err))
        return false;
    int listener = session_folder_open(&owner.folder, err) && open_log(&owner, err)
                       ? session_socket_listen(&owner.folder, owner.name, err)
                       : -1;
    bool ok = listener >= 0 && serve(&owner, listener, err);
    if (listener >= 0)
        close(listener);
    if (owner.log)
        fclose(owner.log);
    session_folder_close(&owner.folder);
    return ok;
}
