/* Finds secrets in text by where they stand and what they look like. Text is picked at, not parsed,
 * so that a log line, a page, a script and a body that was cut short are all read alike, also where
 * one is escaped inside another. Time is linear in the text. Any thread. */
#pragma once

#include "capture/redact/cut.h"
#include "capture/redact/secrets.h"

/* The same words are a password in a request, and a translation in a response. */
enum origin {
    ORIGIN_DATA, /* a response, a log line, storage */
    ORIGIN_SENT, /* by the page */
    ORIGIN_CODE, /* a script or a style sheet */
};

/* Where a text was found. Start one as {0}. */
struct place {
    enum origin origin;
    enum {
        PLACE_TEXT,
        PLACE_FIELD, /* the value of the parameter, member or storage item `name` */
        PLACE_HEADER,
        PLACE_COOKIE,
    } kind;
    struct span name;
};

struct finding {
    struct cut cut; /* without its `secret`; empty for a value that is only to be learned */
    char *value;    /* with its escapes undone */
    char *name;
    enum reason reason;
    enum reach reach;
    int depth;       /* how often the text was unescaped to find it */
    bool is_bounded; /* by quotes or the like, so no other reading can make it longer */
};

/* Start one as {0}. */
typedef VECTOR(struct finding) finding_list;

/* Fills an empty list, in the order of the text. A NUL follows the text. */
void find_secrets(struct span text, struct place place, finding_list *findings);

/* Leaves the list empty. */
void findings_free(finding_list *findings);

/* Adds what find_secrets finds to the set. New stand-ins get numbers above those in the text. */
void learn_secrets(struct secrets *secrets, struct span text, struct place place);
