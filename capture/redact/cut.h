/* A part of a text that is to be masked. */
#pragma once

#include <stdint.h>

#include "util/mem.h"

struct cut {
    size_t start, end;
    uint32_t secret; /* its index in the set; CUT_HOME for the user's home folder */
    /* A number in JSON becomes a string. This is where the text has a quote, escaped as it must be.
     */
    size_t quote_start, quote_size;
    /* In base64 the secret's bytes become asterisks, so that the rest still decodes. */
    size_t base64_digits; /* those that the secret alone decides; 0 if it is not in base64 */
    int first_digit;      /* the place of the first in its group of four */
};

#define CUT_HOME (UINT32_MAX - 1)

typedef VECTOR(struct cut) cut_list;
