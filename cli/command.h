/* Commands as rows of data. Each NAME_commands.c file has one table, which ends with {0}:
 *
 *     const struct command heap_commands[] = {
 *         {"heap summary", "FILE", 1, 1, "what fills the heap", run_summary, {&report_options}},
 *         {0},
 *     };
 */
#pragma once

#include "util/option.h"
#include "util/progress.h"

#define COMMAND_MAX_GROUPS 6

struct invocation;
struct session_call;

struct command {
    const char *name;     /* one or two words; "" for the one that needs none */
    const char *operands; /* for help: "BEFORE AFTER" */
    int min_operands;
    int max_operands;
    const char *summary;
    /* Prints the result. main() prints the error, and exits with its status. */
    bool (*run)(const struct invocation *call, struct error *err);
    const struct option_group *groups[COMMAND_MAX_GROUPS];
    /* A session command's work, which is done in the session's owner: see session_call.h. */
    bool (*serve)(struct session_call *call, struct error *err);
    const char *const *omitted; /* options of its groups that it does not take; ends with NULL */
};

/* A command line that has been checked against its command's row. */
struct invocation {
    const struct command *command;
    VECTOR(const char *) operands;
    struct option_values values[COMMAND_MAX_GROUPS];
    bool help;
    struct progress progress; /* shows on a terminal; its token is cancelled by the first signal */
};

/* The filled struct of one of the command's groups. */
const void *invocation_options(const struct invocation *call, const struct option_group *group);

/* The same with what was given, or NULL if the command has no such group. */
struct option_values *invocation_values(struct invocation *call, const struct option_group *group);

/* The same, to read. */
const struct option_values *invocation_given(const struct invocation *call,
                                             const struct option_group *group);

/* The field of an option, in whichever group has it, or NULL. */
const void *invocation_field(const struct invocation *call, const char *name);

bool command_takes(const struct command *command, const struct option *row);

/* Returns the command after `previous`, starting from NULL, and NULL after the last. */
const struct command *command_next(const struct command *previous);

/* --json alone, and --json with --top. Both fill a struct report. */
extern const struct option_group json_options;
extern const struct option_group report_options;

struct report {
    bool json;
    int top; /* rows in each list; 0 means all */
};

extern const struct command run_commands[];
extern const struct command session_commands[];
extern const struct command evidence_commands[];
extern const struct command alias_commands[];
extern struct command verb_commands[]; /* constant once main() has begun */
extern const struct command video_commands[];
extern const struct command video_cut_commands[];
extern const struct command heap_commands[];
extern const struct command profile_commands[];
extern const struct command trace_commands[];
extern const struct command har_commands[];
extern const struct command coverage_commands[];
extern const struct command redact_commands[];
extern const struct command peek_commands[];
extern const struct command doctor_commands[];
extern const struct command skill_commands[];
extern const struct command node_api_commands[];
