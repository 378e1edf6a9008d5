/* Looks for what a query names in all frames of a call's window, and decides among the matches.
 * find.js ranks those of one document. Any thread. */
#pragma once

#include "capture/page/frames.h"
#include "capture/verbs/verb.h"

/* What the element is wanted for, which decides between a field and a button of one name. */
enum purpose {
    PURPOSE_POINT,
    PURPOSE_CLICK, /* never a fragment of prose */
    PURPOSE_WRITE,
    PURPOSE_CHOOSE,
    PURPOSE_PRESS,
    PURPOSE_WAIT,  /* any of several will do */
    PURPOSE_COUNT, /* all that are visible fit equally */
    PURPOSE_READ,  /* for its value or state */
};

/* One of the first three is set, or else `role`. Matches in reach, which are visible and not behind
 * a modal, win over others. */
struct element_query {
    const char *ref;      /* "e8" */
    const char *selector; /* CSS; it may match an element that is hidden. The first match counts. */
    const char *text;     /* a control's name, or else any visible text. One must fit best. */
    const char *role;
    const char *within; /* CSS */
    const char *nth;    /* a number from 0 */
    enum purpose purpose;
    /* Not 0 in a wait, and the same in all its searches: the page may repeat a recent answer. */
    int64_t wait_id;
};

/* The options that narrow the query at offset `at` of a group's struct. */
/* clang-format off */
#define QUERY_FILTER_ROWS(at) \
    {"role", OPTION_TEXT, (at) + offsetof(struct element_query, role), "ROLE", \
     "only a button, link, textbox, row or the like, as snapshot calls it"}, \
    {"within", OPTION_TEXT, (at) + offsetof(struct element_query, within), "CSS", \
     "only inside what this selector matches"}, \
    {"nth", OPTION_TEXT, (at) + offsetof(struct element_query, nth), "N", \
     "this one of several equal matches, from 0"}
/* clang-format on */

/* How many targets a query names: 1 if it can be searched for. */
int query_count(struct element_query query);

struct match {
    struct frame frame;
    char ref[16];
    char label[256]; /* `button "Sign in"` */
    char place[256]; /* ` in row "Ada"`, or "" */
    bool visible;
};

/* The first of the matches that fit best: those of the top frame, then of others. Start as {0}. */
struct matches {
    struct match *items;
    size_t count;
    size_t capacity;
    size_t total;
    double flaws;
    bool prose;   /* they are fragments of text that a click is not to take */
    bool inexact; /* a better one may yet appear */
};

/* Looks once. Free `matches` also after a failure. */
bool search_run(const struct verb_call *call, struct element_query query, struct matches *matches,
                struct error *err);

/* The match that the query means, or NULL if there is none, or no telling. */
const struct match *search_choose(const struct matches *matches, struct element_query query);

/* Appends such as `the text "Save" with the role button within "form"`. */
void search_describe(struct element_query query, struct buffer *out);

/* Appends why none was chosen. */
void search_explain(const struct matches *matches, struct element_query query, struct buffer *out);

void search_free(struct matches *matches);
