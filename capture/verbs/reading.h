/* Turns what a page-side reader gives (a Reading, in tree.js) into text: reads the frames in it,
 * and names the original file and line of each place. Any thread. */
#pragma once

#include "capture/verbs/verb.h"

struct reading_request {
    const char *reader;
    const char *options;       /* a JSON object */
    const char *frame_options; /* those for each frame in it */
};

struct reading {
    bool found; /* false if no frame has anything that the options ask for */
    struct buffer text;
    cJSON *data; /* members for the result, or NULL */
};

/* Reads the call's window. Start `reading` as {0}, and free it also after a failure. */
bool reading_take(const struct verb_call *call, struct reading_request request, struct wait wait,
                  struct reading *reading, struct error *err);

void reading_free(struct reading *reading);
