/* Finds an element of a call's window, in any frame or open shadow root. Any thread. */
#pragma once

#include "capture/verbs/search.h"

/* Start one as {0}. The page keeps the element alive until element_release. */
struct element {
    struct frame frame; /* frame.session is the one that knows object_id */
    struct page_clock *clock;
    char object_id[CDP_ID_SIZE];
    char group[CDP_ID_SIZE]; /* an objectGroup: whatever is put in it is released too */
    char ref[16];
    char label[256]; /* `button "Sign in"` */
    bool visible;
    size_t match_count; /* of a selector, of which it is the first; 0 if it was picked by --nth */
};

/* Looks once. A miss is an ERROR_SCRIPT that lists the controls in reach, or the matches that are
 * equally good. */
bool element_find(const struct verb_call *call, struct element_query query, struct element *element,
                  struct error *err);

/* The same for a loop that waits: a miss, also one during a navigation, only leaves `*found` false.
 * What waiting cannot mend is still an error: a stale ref, a malformed selector, several controls
 * of the very name. */
bool element_seek(const struct verb_call *call, struct element_query query, struct element *element,
                  bool *found, struct error *err);

/* Fails with the error of a miss. It has a short deadline of its own. */
bool element_miss(const struct verb_call *call, struct element_query query, struct error *err);

/* A function for element_call: takes a step of action.js. */
#define ELEMENT_ACT                                                                              \
    "function (request) { return globalThis[Symbol.for('tabcap.readers')].act(this, request); }" \
    "\n//# sourceURL=tabcap://act.js\n"

/* Calls `function` with the element as `this`, awaits it, and gives the protocol's result, whose
 * "result.value" is what it returned. `argument` is JSON or NULL, and so may `result` be NULL. A
 * throw is an ERROR_SCRIPT with its message. In there,
 * `globalThis[Symbol.for("tabcap.readers")].describe(other)` gives the label of any element. */
bool element_call(const struct element *element, const char *function, const char *argument,
                  struct wait wait, cJSON **result, struct error *err);

/* Gives the corners of the element's bounding box in its window, top left and bottom right. */
bool element_bounds(const struct verb_call *call, const struct element *element,
                    struct point bounds[2], struct error *err);

/* Accepts one that was never found, and leaves it as {0}. */
void element_release(struct element *element);
