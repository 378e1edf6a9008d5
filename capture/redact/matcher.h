/* Masks known secrets in text, however they are escaped, and in base64. One pass finds them all.
 * Once made, any number of threads may use it. */
#pragma once

#include "capture/redact/secrets.h"

struct redactor;

enum redact_scope {
    REDACT_ALL,
    REDACT_UNMISTAKABLE, /* for text of a format's own, which a password "name" must not break */
};

/* Copies what it needs of `secrets`. */
struct redactor *redactor_new(const struct secrets *secrets);

/* If `text`, which a NUL follows, holds a secret: puts the masked text in `out`, and returns true.
 * Base64 stays base64, of as many bytes, with asterisks for those of the secret. */
bool redactor_mask(const struct redactor *redactor, const char *text, size_t size,
                   enum redact_scope scope, struct buffer *out);

/* Accepts NULL. */
void redactor_free(struct redactor *redactor);
