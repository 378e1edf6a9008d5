#include "cli/command.h"

const struct command heap_commands[] = {
    {0},
};
