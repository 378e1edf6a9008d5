/* Other tools' names for "open" and "close". */
#include "cli/evidence_commands.h"
#include "cli/session_call.h"
#include "cli/session_owner.h"
#include "util/text.h"

static const struct option_group launch_options = {
    .title = "Page",
    .size = sizeof(bool),
    .rows = (const struct option[]){{"show-window", OPTION_FLAG, 0, .help = "the same as --headed"},
                                    {0}},
};

static bool run_as(const char *name, const struct invocation *call, struct error *err)
{
    struct invocation renamed = *call;
    renamed.command = command_next(NULL);
    while (!text_equals(renamed.command->name, name))
        renamed.command = command_next(renamed.command);
    return renamed.command->run(&renamed, err);
}

static bool switch_on(struct invocation *call, const struct option_group *group, const char *name,
                      struct error *err)
{
    return option_set(invocation_values(call, group), option_find(group, name), "true", name, err);
}

/* What follows "--" is for the browser. */
static bool run_launch(const struct invocation *given, struct error *err)
{
    struct invocation *call = (struct invocation *)given;
    struct option_values *page = invocation_values(call, &page_option_group);
    const char *name = NULL;
    for (size_t i = 0; i < call->operands.count; i++) {
        const char *word = call->operands.items[i];
        if (text_starts_with(word, "--"))
            option_set(page, option_find(&page_option_group, "browser-arg"), word, word, err);
        else if (name)
            return error_set(err, ERROR_USAGE, "unexpected argument \"%s\"", word);
        else
            name = word;
    }
    call->operands.count = 0;
    VECTOR_PUSH(&call->operands, name ? name : "app");
    const bool *show = invocation_options(call, &launch_options);
    return (!*show || switch_on(call, &page_option_group, "headed", err)) &&
           switch_on(call, &owner_options, "detach", err) && run_as("open", call, err);
}

static bool run_stop(const struct invocation *call, struct error *err)
{
    return run_as("close", call, err);
}

const struct command alias_commands[] = {
    {"launch",
     "[NAME] [-- FLAG...]",
     0,
     64,
     "the same as \"open NAME --detach\"; the name defaults to \"app\"",
     run_launch,
     {&page_option_group, &launch_options, &owner_options, &keep_last_options, &shared_option_group,
      &json_options},
     .omitted = (const char *const[]){"detach", NULL}},
    {"stop", "[NAME]", 0, 1, "the same as \"close\"", run_stop, {&session_options, &json_options}},
    {0},
};
