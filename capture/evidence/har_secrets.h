/* Finds the secrets in a HAR's URLs, bodies and messages, holding one body at a time. */
#pragma once

#include "capture/redact/secrets.h"
#include "util/error.h"

bool har_find_secrets(const char *path, struct secrets *secrets, struct error *err);
