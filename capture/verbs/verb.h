/* A verb is one thing to see or do in a page: one row and one function. Its row makes it a session
 * command (with --session and --json), a step of a chain, and a method of `page` in scripts. */
#pragma once

#include "capture/page/page.h"
#include "util/json_value.h"

/* A script gets `result`, with the text as `text`; but if there is a member
 * `value`, it gets that alone. */
struct verb_call {
    struct page *page;
    const void *options; /* the struct of the verb's group, checked; NULL if it has none */
    const struct option_values *given; /* the same, with which of them were given */
    struct {
        const char *const *items;
        size_t count;
    } operands;
    struct wait wait;
    struct target tab;  /* the window that --tab names, or {0}: see verb_window */
    const char *holder; /* for leases, which whoever called releases */
    struct buffer text; /* the result for people, in whole lines; also shown after a failure */
    cJSON *result;      /* the same for programs: an object, or NULL; see json_value.h */
    bool is_step;       /* of a chain, which lists the recent actions once, at its end */
    bool hurried;       /* the next step does its own waiting, so the page need not settle fully */
};

/* The window that the call works in: that of --tab, or else the one that is selected now. */
struct target verb_window(const struct verb_call *call);

struct verb {
    const char *name;     /* "press-key", which scripts call as page.pressKey; NULL ends a table */
    const char *operands; /* for help, and their count: "", "EXPRESSION", "[NAME]", "FILE..." */
    const char *summary;
    /* May be NULL. Without a row named "timeout", the verb gets the usual --timeout. With one, it
     * keeps to that by itself, and the call's wait ends a little later. */
    const struct option_group *options;
    /* On any thread, perhaps beside other verbs. */
    bool (*run)(struct verb_call *call, struct error *err);
};

extern const struct verb reader_verbs[];
extern const struct verb action_verbs[];
extern const struct verb waiting_verbs[];
extern const struct verb raw_input_verbs[];
extern const struct verb mark_verbs[];
extern const struct verb clipboard_verbs[];
extern const struct verb chain_verbs[];
extern const struct verb window_verbs[];
extern const struct verb dialog_verbs[];
extern const struct verb route_verbs[];
extern const struct verb condition_verbs[];
