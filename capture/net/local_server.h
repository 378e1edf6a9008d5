/* A development server is often started in the same breath as we are. Any thread. */
#pragma once

#include <stdbool.h>

/* Whether `url` is on this machine, and nothing listens at its port. */
bool local_server_is_absent(const char *url);
