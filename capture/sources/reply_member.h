/* Finds a value in a reply from cdp_await_text, so that it can be copied with no tree built and no
 * escape changed. */
#pragma once

#include "util/json_reader.h"

/* The JSON text of the result's member `name`, inside `reply`. Its `data` is NULL if there is none,
 * and no NUL follows it. */
struct json_text reply_member(const struct buffer *reply, const char *name);
