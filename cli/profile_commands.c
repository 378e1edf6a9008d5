#include "cli/command.h"

const struct command profile_commands[] = {
    {0},
};
