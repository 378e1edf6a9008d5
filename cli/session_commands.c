/* The commands that look after sessions, and the recording that spans their runs. */
#include "cli/print.h"
#include "cli/session_client.h"
#include "cli/session_protocol.h"
#include "util/json_write.h"

static const struct option_group list_options = {
    .title = "Session",
    .size = sizeof(bool),
    .rows =
        (const struct option[]){{"all", OPTION_FLAG, 0, .help = "those of every working directory"},
                                {0}},
};

static void report_artifacts(struct run_result *result)
{
    const cJSON *artifact;
    cJSON_ArrayForEach (artifact, result->artifacts)
        buffer_printf(&result->report, "saved %s\n", json_string(artifact, "path", ""));
}

static bool run_close(const struct invocation *call, struct error *err)
{
    const char *const *session = invocation_options(call, &session_options);
    struct session_question question = {call,
                                        call->operands.count ? call->operands.items[0] : *session};
    struct run_result result = {0};
    session_ask(&question, &result);
    report_artifacts(&result);
    return session_print(call, &result, err);
}

static void print_sessions(const cJSON *sessions, bool all)
{
    struct table table = {.align = all ? "llrrlll" : "llrrll"};
    table_cells(&table, "NAME", "STATE", "PID", "RUNS", "RECORDING", "URL", all ? "FOLDER" : NULL,
                NULL);
    const cJSON *each;
    cJSON_ArrayForEach (each, sessions) {
        table_cells(&table, json_string(each, "name", "?"), json_string(each, "state", ""), NULL);
        table_cell(&table, "%.0f", json_number(each, "pid", 0));
        table_cell(&table, "%.0f", json_number(each, "runs", 0));
        table_cells(&table, json_string(each, "recording", "-"), json_string(each, "url", "-"),
                    all ? json_string(each, "folder", "?") : NULL, NULL);
    }
    table_print(&table);
    cJSON_ArrayForEach (each, sessions) {
        if (json_get(each, "recordingError"))
            print_text("%s: %s\n", json_string(each, "name", "?"),
                       json_string(each, "recordingError", ""));
    }
}

static bool run_list(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &json_options);
    const bool *all = invocation_options(call, &list_options);
    struct session_folder folder;
    cJSON *sessions = session_folder_open(&folder, err) ? session_survey(&folder, *all) : NULL;
    session_folder_close(&folder);
    if (!sessions)
        return false;
    if (report->json) {
        struct buffer json = {0};
        json_write(&json, "{schemaVersion:1,ok:true,sessions:");
        json_write_tree(&json, sessions);
        json_write(&json, "}");
        print_json(&json);
    } else if (sessions->child) {
        print_sessions(sessions, *all);
    } else {
        print_note("no session is open%s", *all ? "" : " here");
    }
    cJSON_Delete(sessions);
    return true;
}

static bool serve_record_start(struct session_call *call, struct error *err)
{
    const char *path = call->invocation.operands.items[0];
    struct option_values *run = invocation_values(&call->invocation, &run_option_group);
    struct option_values *shared = invocation_values(&call->invocation, &shared_option_group);
    if (!protocol_check_path(path, err) ||
        !session_record_start_take(&call->use, path, run, shared, err))
        return false;
    buffer_printf(&call->result->report, "recording %s\n", path);
    json_set(&call->result->members, "recording:%s", path);
    return true;
}

static bool serve_record_stop(struct session_call *call, struct error *err)
{
    (void)err;
    bool ok = session_record_stop(&call->use, call->say, call->say_context, call->result);
    report_artifacts(call->result);
    return ok;
}

const struct command session_commands[] = {
    {"close",
     "[NAME]",
     0,
     1,
     "end a session, and finish its files",
     run_close,
     {&session_options, &json_options}},
    {"list",
     "",
     0,
     0,
     "list the sessions that are open here",
     run_list,
     {&list_options, &json_options}},
    {"record start",
     "FILE",
     1,
     1,
     "start a video of a session, and any other captures, across commands",
     session_forward,
     {&session_options, &run_option_group, &shared_option_group, &json_options},
     serve_record_start,
     (const char *const[]){"record", "duration", "keep-last", "capture-load", "find-leaks",
                           "leak-repetitions", NULL}},
    {"record stop",
     "",
     0,
     0,
     "finish what \"record start\" began",
     session_forward,
     {&session_options, &json_options},
     serve_record_stop},
    {0},
};
