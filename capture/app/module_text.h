/* Rewrites the imports of a plain ES module, which has no bundler to do it. Lines keep their
 * numbers. Pure. */
#pragma once

#include "util/buffer.h"

/* Returns the specifier to use instead, which the caller frees, or NULL to leave it. */
typedef char *module_resolver(void *context, const char *specifier);

/* Whether a specifier names our own module: "tabcap" or "vitexec". */
bool module_is_api(const char *specifier);

/* Appends `code` with the specifiers of its static imports, and of dynamic ones that are string
 * literals, as `resolve` says. */
void module_rewrite(struct buffer *out, const char *code, module_resolver *resolve, void *context);

/* The same, but as an async function that does what the module would, for pages that can load no
 * module of ours. The function takes our API and an object to serve as import.meta. */
void module_rewrite_as_function(struct buffer *out, const char *code, module_resolver *resolve,
                                void *context);
