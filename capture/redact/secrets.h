/* The values that are known to be secret. Each has a number, which its stand-in shows. Start one as
 * {0}. One thread at a time, or any number that only read. */
#pragma once

#include "capture/redact/span.h"
#include "util/intern.h"

#define SECRETS_LIMIT_BYTES ((size_t)64 << 20)

/* Where a value is masked. Each includes the one before it. */
enum reach {
    REACH_NOWHERE,
    REACH_IF_PASSWORD, /* it reads as a message: only if it was a password elsewhere */
    REACH_IN_PLACE,    /* where it stands as a credential; elsewhere it could be chance */
    REACH_EVERYWHERE,
};

enum reason {
    REASON_NAME,
    REASON_PASSWORD,
    REASON_COOKIE,
    REASON_AUTHORIZATION,
    REASON_URL_PASSWORD,
    REASON_ROUTE,
    REASON_JWT,
    REASON_PRIVATE_KEY,
    REASON_KEY_PREFIX,
    REASON_CARD,
    /* The user's own word that something is secret. */
    REASON_FIELD,
    REASON_VARIABLE,
    REASON_OPTION,
};

/* "key-prefix" for programs, and "a well-known kind of key" for people. */
const char *reason_id(enum reason reason);
const char *reason_text(enum reason reason);

struct secret {
    const char *value;
    const char *name; /* of its field, cookie or variable; may be NULL or "" */
    enum reason reason;
    enum reach reach;
    uint32_t number; /* set by the set. Ways to write one value share it */
};

struct secret_entry {
    uint32_t name, number;
    unsigned char reason, reach;
};

struct secrets {
    struct intern values;
    struct intern names;
    VECTOR(struct secret_entry) entries;
    uint32_t last_number;
    uint32_t highest_seen; /* of the stand-ins that were in the text already */
    bool overflowed;       /* some did not fit, so nothing can be called clean */
};

/* A value that is known already keeps its number, and gets the wider reach. */
void secrets_add(struct secrets *secrets, struct secret secret);

/* For a value that is secret whatever it looks like: REASON_FIELD, _VARIABLE or _OPTION. */
void secrets_add_given(struct secrets *secrets, const char *name, const char *value,
                       enum reason reason);

void secrets_add_all(struct secrets *secrets, const struct secrets *others);

/* Fails, with ERROR_CHECK, if the set could not hold them all. */
bool secrets_check(const struct secrets *secrets, struct error *err);

size_t secrets_count(const struct secrets *secrets);

/* The value's index, or INTERN_NONE. */
uint32_t secrets_find(const struct secrets *secrets, const char *value);

/* Valid until the next one is added. */
struct secret secrets_get(const struct secrets *secrets, size_t index);

void secrets_free(struct secrets *secrets);
