/* A trace gives only the id of the element that an interaction went to, so the page is asked for
 * its name while it is still open. Start one as {0}. One thread at a time. */
#pragma once

#include "capture/cdp/cdp.h"
#include "util/intern.h"

struct interaction_targets {
    struct intern node_ids; /* as text */
};

/* Notes the target, if the JSON is a trace event of an interaction. */
void interaction_targets_scan(struct interaction_targets *targets, const char *event);

/* Appends an object that has, by id, the names of those that the window still knows. */
void interaction_targets_write(const struct interaction_targets *targets,
                               const struct cdp_session *window, struct buffer *out);

void interaction_targets_free(struct interaction_targets *targets);
