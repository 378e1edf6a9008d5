/* The page-side readers are ES modules, for those who can import them. A page under the protocol
 * gets them as one script, which its Content Security Policy has no say in. Pure. */
#pragma once

#include "util/buffer.h"

/* Returns that script, which the caller frees. It needs the protocol's command line API. */
char *reader_script_join(void);

/* Appends a module without its imports and exports, to share a scope with those that it imports. */
void reader_script_append_module(struct buffer *out, const char *source);

/* Appends secret_fields.js in that way, after all that it imports. */
void reader_script_append_secret_fields(struct buffer *out);
