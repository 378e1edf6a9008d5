/* The page-side readers are ES modules, for those who can import them. A page under the protocol
 * gets them as one script, which its Content Security Policy has no say in. Pure. */
#pragma once

#include "util/buffer.h"

/* Returns that script, which the caller frees. It needs the protocol's command line API. */
char *reader_script_join(void);

/* Appends roles.js as it is, after all that it imports but secret_fields.js. */
void reader_script_append_roles(struct buffer *out);

/* Appends secret_fields.js as js_module_append does, after all that it imports. */
void reader_script_append_secret_fields(struct buffer *out);
