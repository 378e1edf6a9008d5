/* What `expect` and `wait-for` look for in a page, and one look at it. Any thread. */
#pragma once

#include "capture/verbs/search.h"

/* Listeners get this when `expect` fails, with its `options` and when it `beganUs`. */
#define EXPECTATION_UNMET "tabcap.expectationUnmet"

/* The options of both verbs. All that is given must hold at once. */
struct expectation {
    struct element_query target;
    bool gone;
    char *count; /* "3", ">=3" or "<=3" */
    char *value;
    bool checked;
    bool checked_given;
    char *url;
    char *js;
    bool idle;
    bool no_errors;
    int64_t timeout_us;
};

/* Whether it asks for nothing at all. */
bool expectation_is_empty(const struct expectation *expected);

/* Fails if its options contradict each other. */
bool expectation_validate(const struct expectation *expected, struct error *err);

/* Start one as {0}, and free `text`. */
struct verdict {
    bool met;
    bool final;         /* waiting cannot change it */
    struct buffer text; /* what holds, or else what was found instead */
};

/* `wait_id` is that of an element_query. With 0 this is the last look, which explains a miss in
 * full. */
bool expectation_look(const struct verb_call *call, const struct expectation *expected,
                      int64_t wait_id, struct verdict *verdict, struct error *err);
