/* Masks text. Redaction takes two passes: learn_secrets collects the secrets of all the texts, and
 * a redactor that is made of them then masks each text, both where the finder sees a secret and
 * where a known one turns up. Once made, any number of threads may use it. */
#pragma once

#include "capture/redact/account.h"
#include "capture/redact/matcher.h"
#include "util/text.h"

/* For a secret whose value is not known, such as keys that went into a password field. */
#define REDACTED "[redacted]"

/* What readings, such as `network` and `snapshot`, show for any secret. */
#define READING_MASK "***"

struct redactor;

struct redactor_options {
    bool hides_home;      /* the user's home folder becomes "~" */
    bool removes_sources; /* source maps lose their sourcesContent */
    const char *stand_in; /* one for all secrets; NULL to number them */
};

/* Borrows `secrets`, which no longer change. */
struct redactor *redactor_new(const struct secrets *secrets, struct redactor_options options);

const struct secrets *redactor_secrets(const struct redactor *redactor);
struct redactor_options redactor_options(const struct redactor *redactor);

/* "[redacted-3]", for an index in the set. */
struct short_text redactor_stand_in(const struct redactor *redactor, uint32_t secret);

struct masking {
    struct place place;
    enum match_scope scope;
    bool only_known;     /* the finder is not asked */
    bool keeps_size;     /* asterisks take the place of a secret's bytes, as binary data needs */
    struct tally *tally; /* may be NULL */
};

/* If `text`, which a NUL follows, holds a secret: puts the masked text in `out`, and returns true.
 */
bool redactor_mask(const struct redactor *redactor, struct span text, struct masking masking,
                   struct buffer *out);

/* The same for a plain text. The caller frees the result. */
char *redactor_mask_copy(const struct redactor *redactor, const char *text);

/* Whether a known secret that cannot be taken for anything else is in the text. */
bool redactor_finds_known(const struct redactor *redactor, struct span text);

/* Accepts NULL. */
void redactor_free(struct redactor *redactor);

/* Masks what can be told from a URL alone, or from a line that has some. The caller frees it. */
char *redact_url(const char *url, const char *stand_in);

/* The user's home folder without a final slash, or NULL if there is none to hide. The caller frees
 * it. */
char *redact_home_folder(void);
