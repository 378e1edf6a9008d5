#include "cli/command.h"

const struct command video_commands[] = {
    {0},
};
