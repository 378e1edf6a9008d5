/* A flow: a list of steps that stands in for a script, and outlasts documents and windows. This
 * reads one, and checks all of it; flow_run.h runs it. */
#pragma once

#include "capture/app/script.h"
#include "capture/options.h"
#include "capture/verbs/search.h"
#include "capture/verbs/verbs.h"

#define FLOW_VERSION 1

/* A step with one way of naming its target. */
struct flow_choice {
    cJSON *json; /* owns the query's strings */
    struct element_query query;
    struct verb_step step;
};

struct flow_step {
    size_t number; /* in the file, from 1; a recorded step may have become several */
    int64_t pause_us;
    bool is_hurried; /* the next one does not wait for the page to settle */
    VECTOR(struct flow_choice)
    choices; /* the step's own target and those of `or`; none for "run" */
    struct user_script script;
};

struct flow {
    VECTOR(struct flow_step) steps;
    size_t written_count;
    char *start_url; /* these two are lent to the options that flow_read has adapted */
    char *start_path;
};

/* Whether a script is a flow: by its name, or by being JSON with steps in it. */
bool flow_is_one(const struct user_script *script);

/* `page` is the options of the page that it is to run in. If that is yet to open, `to_open` is a
 * copy of them, in which a recording's first address and size take the place of its first steps.
 * Start `flow` as {0}, and free it also after a failure. */
bool flow_read(struct flow *flow, const struct user_script *script, const struct page_options *page,
               struct page_options *to_open, struct error *err);

/* The step's verb, or NULL if it runs a script. */
const struct verb *flow_step_verb(const struct flow_step *step);

void flow_free(struct flow *flow);
