/* The values that must not leave the machine, and the rules that find them. Start one as {0}. One
 * thread at a time. */
#pragma once

#include "util/intern.h"

#define SECRETS_LIMIT_BYTES ((size_t)32 << 20)

/* What stands in a secret's place. */
#define REDACTED "[redacted]"

enum certainty {
    SECRET_LIKELY,  /* by its name or place: a cookie may as well be "dark" or "1" */
    SECRET_CERTAIN, /* a password, or a value that the user named */
};

struct secret {
    const char *name; /* of its field, cookie or variable; may be "" */
    const char *value;
    enum certainty certainty;
};

struct secrets {
    struct intern known;
    bool overflowed; /* some did not fit, so nothing can be called clean */
};

void secrets_add(struct secrets *secrets, struct secret secret);

/* Adds the credentials or cookies in a header. Repeats of it may be joined by line breaks. */
void secrets_find_in_header(struct secrets *secrets, const char *name, const char *value);

/* Adds the token-like fields of any URL, form or JSON in `text`, which a NUL follows. */
void secrets_find_in_text(struct secrets *secrets, const char *text, size_t size);

void secrets_add_cookie(struct secrets *secrets, const char *name, const char *value);

size_t secrets_count(const struct secrets *secrets);

/* Valid until the next one is added. */
struct secret secrets_get(const struct secrets *secrets, size_t index);

void secrets_free(struct secrets *secrets);
