#include "capture/redact/secrets.h"

#include "capture/redact/values.h"
#include "util/text.h"

static const struct {
    const char *id, *text;
} reasons[] = {
    [REASON_NAME] = {"name", "under a secret's name"},
    [REASON_PASSWORD] = {"password", "a password or code"},
    [REASON_COOKIE] = {"cookie", "a cookie"},
    [REASON_AUTHORIZATION] = {"authorization", "HTTP credentials"},
    [REASON_URL_PASSWORD] = {"url-password", "a password in a URL"},
    [REASON_ROUTE] = {"route", "in the path of a sign-in link"},
    [REASON_JWT] = {"jwt", "a JSON Web Token"},
    [REASON_PRIVATE_KEY] = {"private-key", "a private key"},
    [REASON_KEY_PREFIX] = {"key-prefix", "a well-known kind of key"},
    [REASON_CARD] = {"card", "a card number"},
    [REASON_FIELD] = {"field", "entered in a secret field"},
    [REASON_VARIABLE] = {"variable", "named by --secret-env"},
    [REASON_OPTION] = {"option", "given in an option"},
};

const char *reason_id(enum reason reason)
{
    return reasons[reason].id;
}

const char *reason_text(enum reason reason)
{
    return reasons[reason].text;
}

/* The same value as it is also written, or NULL: a card number without its gaps, and a text with
 * "+" for a space, which in a URL cannot be told apart. */
static char *other_spelling(const char *value)
{
    bool is_number = value_is_number(span_of(value));
    if (!strpbrk(value, is_number ? " -" : " "))
        return NULL;
    struct buffer other = {0};
    for (; *value; value++) {
        if (!is_number)
            buffer_putc(&other, *value == ' ' ? '+' : *value);
        else if (!is_one_of(*value, " -"))
            buffer_putc(&other, *value);
    }
    return buffer_release(&other);
}

/* Returns the value's number, which is `number` for a new value unless that is 0. */
static uint32_t add_one(struct secrets *secrets, struct secret secret, uint32_t number)
{
    size_t size = strlen(secret.value);
    uint32_t index = intern_find(&secrets->values, secret.value, size);
    if (index == INTERN_NONE) {
        if (secrets->values.keys.size + secrets->names.keys.size + size > SECRETS_LIMIT_BYTES) {
            secrets->overflowed = true;
            return 0;
        }
        index = intern_add(&secrets->values, secret.value, size);
        VECTOR_PUSH(&secrets->entries,
                    (struct secret_entry){.number = number ? number : ++secrets->last_number});
    }
    struct secret_entry *entry = &secrets->entries.items[index];
    if (secret.reach > entry->reach ||
        (secret.reason >= REASON_FIELD && entry->reason < REASON_FIELD)) {
        const char *name = secret.name ? secret.name : "";
        *entry = (struct secret_entry){intern_add(&secrets->names, name, strlen(name)),
                                       entry->number, secret.reason, secret.reach};
    }
    return entry->number;
}

void secrets_add(struct secrets *secrets, struct secret secret)
{
    if (secret.reach < REACH_IN_PLACE || !*secret.value)
        return;
    struct secret other = secret;
    char *spelling = other_spelling(secret.value);
    other.value = spelling;
    add_one(secrets, secret, spelling ? add_one(secrets, other, 0) : 0);
    free(spelling);
}

void secrets_add_given(struct secrets *secrets, const char *name, const char *value,
                       enum reason reason)
{
    struct span trimmed = span_trim(span_of(value));
    char *copy = xstrndup(trimmed.start, span_size(trimmed));
    /* Some fields show a row of these for a password that the server keeps. */
    if (copy[strspn(copy, "*•")] && stand_in_length(copy) != strlen(copy))
        secrets_add(secrets, (struct secret){copy, name, reason, REACH_EVERYWHERE});
    free(copy);
}

void secrets_add_all(struct secrets *secrets, const struct secrets *others)
{
    for (size_t i = 0; i < secrets_count(others); i++)
        secrets_add(secrets, secrets_get(others, i));
    secrets->overflowed |= others->overflowed;
}

bool secrets_check(const struct secrets *secrets, struct error *err)
{
    return !secrets->overflowed ||
           error_set(err, ERROR_CHECK, "there are more than %s of secrets, too many to remove",
                     text_bytes(SECRETS_LIMIT_BYTES).text);
}

size_t secrets_count(const struct secrets *secrets)
{
    return secrets->entries.count;
}

uint32_t secrets_find(const struct secrets *secrets, const char *value)
{
    return intern_find(&secrets->values, value, strlen(value));
}

struct secret secrets_get(const struct secrets *secrets, size_t index)
{
    const struct secret_entry *entry = &secrets->entries.items[index];
    return (struct secret){intern_key(&secrets->values, index, NULL),
                           intern_key(&secrets->names, entry->name, NULL), entry->reason,
                           entry->reach, entry->number};
}

void secrets_free(struct secrets *secrets)
{
    intern_free(&secrets->values);
    intern_free(&secrets->names);
    free(secrets->entries.items);
    *secrets = (struct secrets){0};
}
