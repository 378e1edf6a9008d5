/* Running a script: in a page of its own, by the command with no name, or in a session's. */
#include "capture/run/replay.h"
#include "cli/evidence_commands.h"
#include "cli/repeated_runs.h"
#include "cli/run_output.h"
#include "cli/session_client.h"
#include "cli/session_owner.h"
#include "cli/session_protocol.h"
#include "cli/unknown_command.h"
#include "util/text.h"

/* Leaves `script` empty if the run needs none. It is the operand at `index`. */
static bool find_script(const struct invocation *call, size_t index, struct user_script *script,
                        struct error *err)
{
    const struct run_options *options = invocation_options(call, &run_option_group);
    if (call->operands.count > index)
        return user_script_find(call->operands.items[index], script, err) &&
               progress_step(&call->progress, "", 0, err);
    if (options->find_leaks)
        return error_set(err, ERROR_USAGE, "--find-leaks needs a script to repeat");
    const struct shared_options *shared = invocation_options(call, &shared_option_group);
    bool captures_page_as_loaded = options->screenshot || options->heap_snapshot ||
                                   options->capture_load || shared->network_trace ||
                                   shared->coverage;
    return options->duration_us || options->keep_last_us || captures_page_as_loaded ||
           error_set(err, ERROR_USAGE,
                     "give a script (code, a file, or - for standard input) or --duration; see "
                     "\"tabcap --help\"");
}

static bool run_one_shot(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &json_options);
    const struct page_options *page = invocation_options(call, &page_option_group);
    struct run_output output = {.json = report->json};
    struct user_script script = {0};
    struct run_result result = {0};
    if (find_script(call, 0, &script, &result.error)) {
        struct run_request request = {
            .options = invocation_options(call, &run_option_group),
            .shared = invocation_options(call, &shared_option_group),
            .script = script.code ? &script : NULL,
            .progress = call->progress,
            .read = run_output_line,
            .read_context = &output,
        };
        const int *repeat = invocation_options(call, &repeat_options);
        if (*repeat)
            run_repeatedly(*repeat, page, &request, &result);
        else
            run_once(page, &request, &result);
    }
    /* A bare word can throw only if the page does not define it. */
    if (result.thrown && script.code && text_equals(script.code, call->operands.items[0]) &&
        may_be_command(script.code)) {
        xstrset(&result.thrown, NULL);
        refuse_unknown_command(script.code, &result.error);
    }
    bool ok = run_output_end(&output, &result, err);
    run_result_free(&result);
    user_script_free(&script);
    return ok;
}

static bool run_in_session(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &json_options);
    struct run_output output = {.json = report->json};
    struct user_script script = {0};
    struct buffer members = {0};
    struct run_result result = {0};
    if (find_script(call, 1, &script, &result.error)) {
        protocol_write_script(&members, &script);
        session_ask(&(struct session_question){call, call->operands.items[0], members.data,
                                               run_output_line, &output},
                    &result);
    }
    bool ok = run_output_end(&output, &result, err);
    run_result_free(&result);
    buffer_free(&members);
    user_script_free(&script);
    return ok;
}

static bool serve_run(struct session_call *call, struct error *err)
{
    (void)err;
    struct user_script script;
    struct run_request request = {
        .options = invocation_options(&call->invocation, &run_option_group),
        .shared = invocation_options(&call->invocation, &shared_option_group),
        .script = protocol_read_script(call->request, &script) ? &script : NULL,
        .progress = call->invocation.progress,
        .read = call->say,
        .read_context = call->say_context,
    };
    return session_run(&call->use, &request, call->result);
}

static bool run_replay(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &json_options);
    struct invocation *own = (struct invocation *)call; /* the bundle adds to the page's options */
    const struct option_values *shared = invocation_values(own, &shared_option_group);
    struct run_output output = {.json = report->json};
    struct run_result result = {0};
    struct run_request request = {
        .options = invocation_options(call, &run_option_group),
        .shared = shared->fields,
        .progress = call->progress,
        .read = run_output_line,
        .read_context = &output,
    };
    replay_bundle(call->operands.items[0], invocation_values(own, &page_option_group), &request,
                  option_given(shared, option_find(shared->group, "timeout")), &result);
    bool ok = run_output_end(&output, &result, err);
    run_result_free(&result);
    return ok;
}

const struct command run_commands[] = {
    {"",
     "[SCRIPT]",
     0,
     1,
     "Run a script (code, a file, or - for standard input) in a page, and capture the evidence.",
     run_one_shot,
     {&page_option_group, &run_option_group, &repeat_options, &shared_option_group, &json_options}},
    {"open",
     "NAME",
     1,
     1,
     "open a page as a session, and print its log until it is closed",
     session_own,
     {&page_option_group, &owner_options, &keep_last_options, &shared_option_group, &json_options}},
    {"run",
     "NAME [SCRIPT]",
     1,
     2,
     "run a script in a session's page, and capture the evidence",
     run_in_session,
     {&run_option_group, &shared_option_group, &json_options},
     serve_run,
     (const char *const[]){"capture-load", NULL}},
    {"replay",
     "BUNDLE",
     1,
     1,
     "repeat a bundle's steps without its server; exits 1 if its error comes again",
     run_replay,
     {&page_option_group, &run_option_group, &shared_option_group, &json_options},
     NULL,
     (const char *const[]){"replay-har", "attach", "browser-ws-endpoint", "browser-header",
                           "browser-expose-network", "find-leaks", "leak-repetitions",
                           "leak-extra-repetitions", "keep-last", NULL}},
    {0},
};
