/* The texts that stand for the secrets that are masked everywhere. They are sorted, so that those
 * with a common beginning are neighbours. */
#pragma once

#include "capture/redact/secrets.h"

/* From this size on, a value is the secret wherever it occurs. */
#define PATTERN_LONG_BYTES 8
#define PATTERN_SHORTEST_BYTES 3

enum pattern_form {
    FORM_ANYWHERE,
    FORM_WORD,   /* only where no letter or digit touches it */
    FORM_HOME,   /* only where a path starts */
    FORM_BASE64, /* the digits that the secret alone decides */
};

struct pattern {
    uint64_t head; /* its first bytes, in the order in which they sort */
    char *text;
    uint32_t size;
    uint32_t secret; /* its index in the set, or CUT_HOME */
    enum pattern_form form;
    bool unmistakable;         /* no word of a file format could be taken for it */
    unsigned char first_digit; /* base64: the place of its first digit in a group of four */
};

typedef VECTOR(struct pattern) pattern_list;

/* `home` is the path of a folder to hide too, or NULL. */
pattern_list patterns_make(const struct secrets *secrets, const char *home);
void patterns_free(pattern_list *patterns);
