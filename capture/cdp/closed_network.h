/* Interception sees only requests. These flags also keep a browser from every other way out:
 * sockets, WebRTC, name look-ups and connections that it opens ahead of time. */
#pragma once

#include "util/string_list.h"

/* Appends them. The host and port of `allowed_url` stay in reach, unless it is NULL. */
void closed_network_add_flags(struct string_list *flags, const char *allowed_url);

/* A link such as mailto: has the browser start a program of the desktop. Returns a "PATH=..." on
 * which those programs do nothing, for the caller to free. It puts them into `folder`. */
char *closed_network_hide_programs(const char *folder);
