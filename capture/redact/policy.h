/* Answers from the one policy, capture/npm/readers/secret_policy.js, whose comments say what each
 * list means. It is parsed when it is first needed. Any thread. */
#pragma once

#include "capture/redact/span.h"

/* Longer text is no name. */
#define POLICY_MAX_NAME_BYTES 100

/* Those from NAME_POSSIBLE on are a secret's name anywhere. */
enum name_kind {
    NAME_PLAIN,
    NAME_PUBLIC,
    NAME_MESSAGE,
    NAME_REQUEST,
    NAME_POSSIBLE,
    NAME_TOKEN,
    NAME_CODE,
    NAME_PASSWORD,
};

/* For the name of a field, parameter, header, cookie, variable or element. */
enum name_kind policy_name_kind(struct span name);

/* These ignore letter case. */
bool policy_is_empty_value(struct span value);
bool policy_is_message_word(struct span word);
bool policy_is_password_word(struct span text);
bool policy_is_route_word(struct span word);

struct key_prefix {
    const char *text;
    size_t least_rest_bytes;
};

/* The prefix of a well-known kind of key with which `text` starts, or NULL. A NUL follows `text`.
 */
const struct key_prefix *policy_key_prefix(const char *text);

/* Whether an issuer has card numbers that start like these digits and are as long. */
bool policy_is_card_range(const char *digits, size_t count);
