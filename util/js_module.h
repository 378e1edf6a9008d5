/* Joins our own ES modules into a classic script, which the protocol can put into a page. Pure. */
#pragma once

#include "util/buffer.h"

/* Appends a module without its imports and exports, to share a scope with those that it imports. */
void js_module_append(struct buffer *out, const char *source);
