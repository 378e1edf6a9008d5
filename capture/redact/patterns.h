/* The texts that stand for a set of secrets, sorted, so that those with a common beginning are
 * neighbours. How short a value is decides where it counts as the secret. */
#pragma once

#include "capture/redact/secrets.h"

/* From this size on, a value is the secret wherever it occurs. */
#define PATTERN_LONG_BYTES 8

enum pattern_form {
    FORM_ANYWHERE,
    FORM_WORD,   /* only where no letter or digit touches it */
    FORM_BASE64, /* the digits that the secret alone decides */
};

struct pattern {
    char *text;
    size_t size;
    enum pattern_form form;
    bool unmistakable; /* no word of a file format could be taken for it */
    size_t name_size;  /* of a beginning that is not secret, such as "pin=" */
    int first_digit;   /* base64: the place of its first digit in a group of four */
};

typedef VECTOR(struct pattern) pattern_list;

pattern_list patterns_make(const struct secrets *secrets);
void patterns_free(pattern_list *patterns);
