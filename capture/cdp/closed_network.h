/* Interception sees only requests. These flags also keep a browser from every other way out:
 * sockets, WebRTC, name look-ups and connections that it opens ahead of time. */
#pragma once

#include "util/string_list.h"

/* Appends them. The host and port of `allowed_url` stay in reach, unless it is NULL. */
void closed_network_add_flags(struct string_list *flags, const char *allowed_url);
