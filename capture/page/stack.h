/* Rewrites V8's stack traces to name original files and lines. */
#pragma once

#include "trace/script_maps.h"

/* Begins the URL that the code of an `eval` command runs under. No file has its lines. */
#define EVAL_URL_MARK "tabcap-eval-"

/* Appends `trace`, an error's text with its "at" lines, less the frames of our own code. A frame in
 * a run's script gets `script_name`. */
void stack_append_mapped(struct buffer *out, const char *trace, struct script_maps *maps,
                         const char *script_name);

/* A script_filter for the scripts that `trace`, a string, mentions. */
bool stack_mentions(void *trace, const struct script *script);
