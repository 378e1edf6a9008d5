#include "cli/command.h"

const struct command trace_commands[] = {
    {0},
};
