/* What the parts of the finder share: one pass over one text. */
#pragma once

#include "capture/redact/finder.h"
#include "capture/redact/policy.h"

/* A name and its value, in any syntax. */
struct field {
    struct span name, value;
    enum origin origin;
    bool is_bounded;
    bool is_escaped;   /* with backslashes */
    bool is_encoded;   /* for a URL */
    bool is_uncertain; /* it may be no field at all, so a word is not enough */
    struct span quote; /* for a number in JSON, its key's quote */
};

struct search {
    struct span text; /* a NUL follows it */
    enum origin origin;
    finding_list *findings;
    int nesting; /* of texts that were found inside texts */

    /* The object or tag that is being read may be a pair: {name: "password", value: "…"}. */
    struct span pair_name;
    struct field pair_value;
    const char *pair_held_until; /* brackets before this are inside its value */
    struct span element;         /* the name of the tag that is open */
    const char *messages_until;  /* the end of an object that holds messages */
    const char *secrets_until;   /* the end of one that has a secret's name */
    /* What comes before these was read as a part of something, and is not read again. */
    const char *fields_from, *shapes_from;
};

static inline bool is_cookie_header(struct span name)
{
    return span_is(name, "cookie") || span_is(name, "set-cookie");
}

/* finder.c */

/* Records `span` of the search's text, with a copy of `value`. */
struct finding *search_add(struct search *search, struct span span, struct span value,
                           struct span name, enum reason reason, enum reach reach);

/* Looks into the base64 at `digits`. */
void search_base64(struct search *search, struct span digits, enum origin origin);

/* find_values.c: whether the value of a field, header or cookie is a secret. */
void search_field(struct search *search, const struct field *field);
/* Whether a member of this name holds the secret, in an object that has a secret's name. */
bool is_inner_value(struct span name);
void search_header(struct search *search, struct span name, struct span value);
void search_cookie(struct search *search, struct span name, struct span value);
void search_credentials(struct search *search, struct span name, struct span value);

/* find_fields.c: each takes the place of its byte in the text. */
void search_at_equals(struct search *search, const char *at);
void search_at_fallback(struct search *search, const char *at);
void search_at_colon(struct search *search, const char *at);
void search_at_comma(struct search *search, const char *at);
void search_at_tag_start(struct search *search, const char *at);
void search_at_tag_end(struct search *search, const char *at);
void search_end_pair(struct search *search, const char *at);
/* For a word that a space follows. */
void search_after_name(struct search *search, struct span word);

/* find_shapes.c */
void search_at_word(struct search *search, struct span word);
void search_at_slash(struct search *search, const char *at);
void search_url_login(struct search *search, const char *authority);
