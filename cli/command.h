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

struct command {
    const char *name;     /* one or two words; "" for the one that needs none */
    const char *operands; /* for help: "BEFORE AFTER" */
    int min_operands;
    int max_operands;
    const char *summary;
    /* Prints the result. main() prints the error, and exits with its status. */
    bool (*run)(const struct invocation *call, struct error *err);
    const struct option_group *groups[COMMAND_MAX_GROUPS];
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
extern const struct command video_commands[];
extern const struct command heap_commands[];
extern const struct command profile_commands[];
extern const struct command trace_commands[];
extern const struct command har_commands[];
