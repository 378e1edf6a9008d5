/* "tabcap open": the process that owns a session, from its name to its end. */
#pragma once

#include "cli/command.h"

extern const struct option_group owner_options;

bool session_own(const struct invocation *call, struct error *err);
