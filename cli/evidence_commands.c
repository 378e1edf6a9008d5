/* --keep-last in a session: the options of "open" for it, and "evidence save". */
#include "cli/evidence_commands.h"

#include "cli/session_protocol.h"

#define RUN(field) offsetof(struct run_options, field)

const struct option_group keep_last_options = {
    .title = "The last minute",
    .size = sizeof(struct run_options),
    .rows =
        (const struct option[]){
            {"keep-last", OPTION_SECONDS, RUN(keep_last_us), "SECONDS",
             "keep the last so much of video, timeline and requests, for \"evidence save\""},
            {"record-fps", OPTION_INTEGER, RUN(record_fps), "N", "that video's frame rate", "60",
             .min = 1, .max = VIDEO_MAX_FPS},
            {"record-audio", OPTION_FLAG, RUN(record_audio), .help = "keep its sound", "on"},
            {"record-keys", OPTION_FLAG, RUN(record_keys), .help = "draw the keys into it", "on"},
            {"mask", OPTION_LIST, RUN(masks), "SELECTOR",
             "cover these elements while the session lasts; repeatable"},
            {0},
        },
};

static const struct option_group save_options = {
    .title = "Bundle",
    .size = sizeof(struct run_options),
    .rows =
        (const struct option[]){
            {"evidence-without", OPTION_LIST, RUN(evidence_without), "FILE",
             "leave out video, network, screenshot, sheet or dom; repeatable"},
            {"evidence-sources", OPTION_FLAG, RUN(evidence_sources),
             .help = "keep the original source of source maps"},
            {0},
        },
};

bool keep_last_check(const struct option_values *given, struct error *err)
{
    const struct run_options *run = given->fields;
    for (const struct option *row = keep_last_options.rows; row->name; row++) {
        if (!run->keep_last_us && option_given(given, row))
            return error_set(
                err, ERROR_USAGE,
                "--%s belongs to \"tabcap run\", or to \"tabcap open\" with --keep-last",
                row->name);
    }
    return true;
}

static bool serve_save(struct session_call *call, struct error *err)
{
    const char *path = call->invocation.operands.items[0];
    return protocol_check_path(path, err) &&
           session_save_evidence(&call->use, path,
                                 invocation_values(&call->invocation, &save_options),
                                 invocation_options(&call->invocation, &shared_option_group),
                                 call->say, call->say_context, call->result);
}

const struct command evidence_commands[] = {
    {"evidence save",
     "PATH",
     1,
     1,
     "save what a session's --keep-last has kept as a bundle, while the page goes on",
     session_forward,
     {&session_options, &save_options, &shared_option_group, &json_options},
     serve_save,
     (const char *const[]){"network-trace", "coverage", NULL}},
    {0},
};
