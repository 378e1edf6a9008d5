/* The profiles of the documents that a window left while it was profiled, which V8 would discard.
 * Start one as {0}. One thread at a time. */
#pragma once

#include "capture/cdp/cdp.h"
#include "util/json_reader.h"

struct profile_parts {
    struct cdp_session session;
    cJSON *script;   /* the browser's name for profile_parts.js */
    cJSON *profiles; /* oldest first; the handlers' until profile_parts_stop */
};

/* The session's profiler is running. */
void profile_parts_start(struct profile_parts *parts, const struct cdp_session *session,
                         struct wait wait);
void profile_parts_stop(struct profile_parts *parts);

/* Appends one profile: the parts, and then `last`, which is what V8 had at the end. Appends nothing
 * if no document was left. */
void profile_parts_join(struct profile_parts *parts, struct json_text last, struct buffer *out);

void profile_parts_free(struct profile_parts *parts);
