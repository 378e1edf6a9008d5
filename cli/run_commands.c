#include "cli/command.h"

const struct command run_commands[] = {
    {0},
};
