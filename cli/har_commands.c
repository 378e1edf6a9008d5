#include "cli/command.h"

const struct command har_commands[] = {
    {0},
};
