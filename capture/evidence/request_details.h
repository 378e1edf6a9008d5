/* The headers and the start of the bodies of a HAR's entries, for a report and a summary. A page
 * that is opened from disk cannot read the HAR beside it. Start one as {0}. */
#pragma once

#include "util/json.h"
#include "util/mem.h"

struct request_details {
    struct buffer lines; /* an entry on each, in the HAR's order; empty if there was no room */
    VECTOR(size_t) starts;
};

/* Takes the memory of the largest entry, and at most 24 MB besides. */
bool request_details_read(struct request_details *details, const char *har_path, struct error *err);

/* The entry of a timeline's row, or NULL. The caller deletes it. */
cJSON *request_details_of(const struct request_details *details, const cJSON *row);

void request_details_free(struct request_details *details);
