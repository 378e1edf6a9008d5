#include "cli/command.h"

#include <limits.h>

#include "util/text.h"

static const struct command *const tables[] = {
    run_commands,   session_commands,   evidence_commands, alias_commands,   verb_commands,
    video_commands, video_cut_commands, heap_commands,     profile_commands, trace_commands,
    har_commands,   coverage_commands,  redact_commands,   peek_commands,    doctor_commands,
    skill_commands, node_api_commands,
};

#define JSON_ROW                                                                            \
    {                                                                                       \
        "json", OPTION_FLAG, offsetof(struct report, json), .help = "print one JSON object" \
    }

const struct option_group json_options = {
    .title = "Output",
    .size = sizeof(struct report),
    .rows = (const struct option[]){JSON_ROW, {0}},
    .from_environment = true,
};

const struct option_group report_options = {
    .title = "Output",
    .size = sizeof(struct report),
    .rows =
        (const struct option[]){
            JSON_ROW,
            {"top", OPTION_INTEGER, offsetof(struct report, top), "N",
             "rows in each list; 0 for all", .fallback = "20", .max = INT_MAX},
            {0},
        },
    .from_environment = true,
};

const struct command *command_next(const struct command *previous)
{
    bool passed = !previous;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct command *command = tables[i]; command->name; command++) {
            if (passed)
                return command;
            passed = command == previous;
        }
    }
    return NULL;
}

const void *invocation_options(const struct invocation *call, const struct option_group *group)
{
    for (size_t i = 0; i < COMMAND_MAX_GROUPS; i++) {
        if (call->values[i].group == group)
            return call->values[i].fields;
    }
    abort();
}

const struct option_values *invocation_given(const struct invocation *call,
                                             const struct option_group *group)
{
    return invocation_values((struct invocation *)call, group);
}

struct option_values *invocation_values(struct invocation *call, const struct option_group *group)
{
    for (size_t i = 0; i < COMMAND_MAX_GROUPS; i++) {
        if (call->values[i].group == group)
            return &call->values[i];
    }
    return NULL;
}

const void *invocation_field(const struct invocation *call, const char *name)
{
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && call->values[i].group; i++) {
        const struct option *row = option_find(call->values[i].group, name);
        if (row)
            return (const char *)call->values[i].fields + row->offset;
    }
    return NULL;
}

bool command_takes(const struct command *command, const struct option *row)
{
    for (const char *const *name = command->omitted; name && *name; name++) {
        if (text_equals(*name, row->name))
            return false;
    }
    return true;
}
