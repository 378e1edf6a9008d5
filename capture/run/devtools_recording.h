/* Turns the steps that Chrome DevTools' Recorder panel exports as JSON into those of a flow. */
#pragma once

#include "capture/options.h"

/* What carries over from one step to the next. Fill in the first three. */
struct devtools_recording {
    const struct page_options *page;
    struct page_options *to_open; /* as in flow_read; NULL once the page has to be there */
    double timeout_ms;            /* 0 if the recording names none */

    char *start_url; /* of the first "navigate"; the caller frees both */
    char *start_path;
    const char *window; /* the `target` of the step before */
};

/* Whether a step is written as the Recorder writes it. A flow may mix the two kinds. */
bool devtools_recording_has(const cJSON *step);

/* Appends a JSON array of the steps, perhaps none, that do the same. `step` outlives `recording`.
 */
bool devtools_recording_translate(struct devtools_recording *recording, const cJSON *step,
                                  struct buffer *out, struct error *err);
