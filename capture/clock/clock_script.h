/* The page-side clock as one script. Pure. */
#pragma once

#include "util/json.h"

/* `settings` are those of install() in step.js. The caller frees the script. */
char *clock_script_join(const cJSON *settings);
