/* The command with no name: open a page, run a script, close it. */
#include "cli/command.h"
#include "cli/run_output.h"

static bool check_page_options(const struct page_options *options, struct error *err)
{
    if (options->url && options->root)
        return error_set(err, ERROR_USAGE, "give --url or --root, not both");
    return true;
}

/* Leaves `script` empty if the run needs none. */
static bool find_script(const struct invocation *call, struct user_script *script,
                        struct error *err)
{
    const struct run_options *options = invocation_options(call, &run_option_group);
    if (call->operands.count > 0)
        return user_script_find(call->operands.items[0], script, err) &&
               progress_step(&call->progress, "", 0, err);
    if (options->find_leaks)
        return error_set(err, ERROR_USAGE, "--find-leaks needs a script to repeat");
    return options->duration_us || options->screenshot || options->heap_snapshot ||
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
    if (check_page_options(page, &result.error) && find_script(call, &script, &result.error)) {
        struct run_request request = {
            .options = invocation_options(call, &run_option_group),
            .shared = invocation_options(call, &shared_option_group),
            .script = script.code ? &script : NULL,
            .progress = call->progress,
            .read = run_output_line,
            .read_context = &output,
        };
        run_once(page, &request, &result);
    }
    bool ok = run_output_end(&output, &result, err);
    run_result_free(&result);
    user_script_free(&script);
    return ok;
}

const struct command run_commands[] = {
    {"",
     "[SCRIPT]",
     0,
     1,
     "Run a script (code, a file, or - for standard input) in a page, and capture the evidence.",
     run_one_shot,
     {&page_option_group, &run_option_group, &shared_option_group, &json_options}},
    {0},
};
