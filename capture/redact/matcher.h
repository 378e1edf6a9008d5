/* Finds known secrets in text, however they are escaped, and in base64. One pass finds them all,
 * and the work for a byte hardly grows with their number. Once made, any thread may use it. */
#pragma once

#include "capture/redact/cut.h"
#include "capture/redact/secrets.h"

struct matcher;

enum match_scope {
    MATCH_ALL,
    MATCH_IN_CODE,      /* which is full of short numbers and words */
    MATCH_UNMISTAKABLE, /* for text of a format's own, which a password "name" must not break */
};

/* Copies what it needs. `home` is the path of a folder to find too, or NULL. */
struct matcher *matcher_new(const struct secrets *secrets, const char *home);

/* Appends the matches in the order of the text, which a NUL follows. They may overlap. */
void matcher_find(const struct matcher *matcher, struct span text, enum match_scope scope,
                  cut_list *cuts);

/* Accepts NULL. */
void matcher_free(struct matcher *matcher);
