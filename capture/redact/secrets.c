#include "capture/redact/secrets.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "util/base64.h"
#include "util/json_reader.h"
#include "util/text.h"
#include "util/url.h"

#define MAX_NAME 64
/* A URL in a JSON string in a query. */
#define MAX_NESTING 4

/* The set */

static bool says_nothing(const char *value)
{
    return !value[strspn(value, "* \t\r\n")] || strstr(value, REDACTED) ||
           text_equals(value, "null") || text_equals(value, "undefined");
}

void secrets_add(struct secrets *secrets, struct secret secret)
{
    if (says_nothing(secret.value))
        return;
    struct buffer key = {0};
    buffer_printf(&key, "%d%s%c%s", secret.certainty, secret.name, '\0', secret.value);
    if (secrets->known.keys.size + key.size <= SECRETS_LIMIT_BYTES)
        intern_add(&secrets->known, key.data, key.size);
    else if (intern_find(&secrets->known, key.data, key.size) == INTERN_NONE)
        secrets->overflowed = true;
    buffer_free(&key);
}

size_t secrets_count(const struct secrets *secrets)
{
    return intern_count(&secrets->known);
}

struct secret secrets_get(const struct secrets *secrets, size_t index)
{
    const char *key = intern_key(&secrets->known, index, NULL);
    return (struct secret){key + 1, key + strlen(key) + 1, key[0] - '0'};
}

void secrets_free(struct secrets *secrets)
{
    intern_free(&secrets->known);
}

/* Names */

enum {
    WHOLE = 1,    /* the name is this word, and does not just end in it */
    IN_QUERY = 2, /* in JSON it usually means something else */
    PASSWORD = 4,
};

static const struct {
    const char *word;
    int flags;
} secret_names[] = {
    {"password", PASSWORD},
    {"passwordconfirmation", PASSWORD},
    {"passwd", PASSWORD},
    {"passphrase", PASSWORD},
    {"passcode", PASSWORD},
    {"pwd", PASSWORD},
    {"pass", WHOLE},
    {"token"},
    {"secret"},
    {"apikey"},
    {"accesskey"},
    {"secretkey"},
    {"privatekey"},
    {"subscriptionkey"},
    {"credential"},
    {"credentials"},
    {"signature"},
    {"authorization"},
    {"assertion"},
    {"codeverifier"},
    {"sessionid"},
    {"sessid"},
    {"samlresponse"},
    {"jwt"},
    {"csrf"},
    {"xsrf"},
    {"otp"},
    {"auth", WHOLE},
    {"session", WHOLE},
    {"sid", WHOLE},
    {"sig", WHOLE},
    {"pin", WHOLE},
    {"cvv", WHOLE},
    {"cvc", WHOLE},
    {"key", WHOLE | IN_QUERY},
    {"code", WHOLE | IN_QUERY},
};

/* Only letters count: "user[Pass_Word2]" ends in "password". */
static bool is_secret_name(const char *name, bool in_query, enum certainty *certainty)
{
    char letters[MAX_NAME + 1];
    size_t count = 0;
    for (; *name && count < MAX_NAME; name++) {
        if (isalpha((unsigned char)*name))
            letters[count++] = (char)tolower((unsigned char)*name);
    }
    letters[count] = '\0';
    for (size_t i = 0; i < COUNT_OF(secret_names); i++) {
        int flags = secret_names[i].flags;
        *certainty = flags & PASSWORD ? SECRET_CERTAIN : SECRET_LIKELY;
        if ((in_query || !(flags & IN_QUERY)) &&
            (flags & WHOLE ? text_equals : text_ends_with)(letters, secret_names[i].word))
            return true;
    }
    return false;
}

/* Fields. They are picked out of the text, not parsed, so that those in a log line, an event
 * stream, a page or a body that was cut short are found too. */

struct search {
    struct secrets *secrets;
    const char *text;
    const char *end;
    int depth;
};

static void find_fields(struct secrets *secrets, const char *text, size_t size, int depth);

static void take_field(const struct search *search, const char *name, const struct buffer *value,
                       bool in_query)
{
    struct secret secret = {name, buffer_text(value)};
    if (is_secret_name(name, in_query, &secret.certainty))
        secrets_add(search->secrets, secret);
    else if (search->depth < MAX_NESTING)
        find_fields(search->secrets, secret.value, value->size, search->depth + 1);
}

/* The start of the name that ends at `end`. */
static const char *name_start(const struct search *search, const char *end)
{
    const char *start = end;
    while (start > search->text && end - start < MAX_NAME &&
           (isalnum((unsigned char)start[-1]) || (start[-1] && strchr("_-.[]%$", start[-1]))))
        start--;
    return start;
}

/* Each of these takes a field by its separator, and returns where the search goes on. */

static const char *take_query_field(const struct search *search, const char *equals)
{
    const char *start = name_start(search, equals);
    bool opens_form = start == search->text;
    if (start == equals || !(opens_form || strchr("?&#;", start[-1])))
        return equals + 1;
    size_t length = strcspn(equals + 1, "&#\"<>\\ \t\r\n");
    struct buffer name = {0};
    struct buffer value = {0};
    url_decode(&name, start, equals - start);
    url_decode(&value, equals + 1, length);
    take_field(search, name.data, &value, true);
    /* In a form a plus is a space, and elsewhere it may be either. */
    if (memchr(equals + 1, '+', length)) {
        char *spaced = xstrndup(equals + 1, length);
        for (char *plus = spaced; (plus = strchr(plus, '+'));)
            *plus = ' ';
        buffer_truncate(&value, 0);
        url_decode(&value, spaced, length);
        take_field(search, name.data, &value, true);
        free(spaced);
    }
    buffer_free(&name);
    buffer_free(&value);
    return equals + 1 + length;
}

static const char *read_json_value(const struct search *search, const char *at,
                                   struct buffer *value)
{
    if (*at != '"') {
        buffer_append(value, at, strspn(at, "0123456789"));
        return at + value->size;
    }
    struct json_reader *reader = json_reader_from_memory(at, search->end - at);
    struct json_text text;
    if (json_read_string(reader, &text)) {
        buffer_append(value, text.data, text.size);
        at += json_reader_offset(reader);
    }
    json_reader_free(reader);
    return at;
}

static const char *take_json_field(const struct search *search, const char *quote)
{
    const char *start = name_start(search, quote);
    const char *after = quote + 1 + strspn(quote + 1, " ");
    bool in_part = text_starts_with(after, "\r\n\r\n");
    if (start == search->text || start[-1] != '"' || (*after != ':' && !in_part))
        return quote + 1;
    char *name = xstrndup(start, quote - start);
    struct buffer value = {0};
    if (in_part) { /* of a multipart form: name="password", an empty line, the value */
        after += strlen("\r\n\r\n");
        buffer_append(&value, after, strcspn(after, "\r"));
        after += value.size;
    } else {
        after = read_json_value(search, after + 1 + strspn(after + 1, " \t\r\n["), &value);
    }
    take_field(search, name, &value, in_part);
    buffer_free(&value);
    free(name);
    return after;
}

static const char *take_url_password(const struct search *search, const char *colon)
{
    if (!text_starts_with(colon, "://"))
        return colon + 1;
    const char *user = colon + strlen("://");
    const char *at_sign = user + strcspn(user, "@/?#\"<> \t\r\n");
    const char *password = *at_sign == '@' ? memchr(user, ':', at_sign - user) : NULL;
    if (password) {
        struct buffer value = {0};
        url_decode(&value, password + 1, at_sign - password - 1);
        take_field(search, "password", &value, true);
        buffer_free(&value);
    }
    return user;
}

static void find_fields(struct secrets *secrets, const char *text, size_t size, int depth)
{
    struct search search = {secrets, text, text + size, depth};
    for (const char *at = text; at < search.end;) {
        at += strcspn(at, "=\":");
        at = *at == '='   ? take_query_field(&search, at)
             : *at == '"' ? take_json_field(&search, at)
             : *at == ':' ? take_url_password(&search, at)
                          : at + 1;
    }
}

void secrets_find_in_text(struct secrets *secrets, const char *text, size_t size)
{
    find_fields(secrets, text, size, 0);
}

/* Headers */

void secrets_add_cookie(struct secrets *secrets, const char *name, const char *value)
{
    size_t length = strlen(value);
    bool quoted = length >= 2 && value[0] == '"' && value[length - 1] == '"';
    struct buffer plain = {0};
    url_decode(&plain, value + quoted, length - (quoted ? 2 : 0));
    secrets_add(secrets, (struct secret){name, buffer_text(&plain)});
    secrets_find_in_text(secrets, buffer_text(&plain), plain.size);
    buffer_free(&plain);
}

static void find_cookies(struct secrets *secrets, char *line, bool only_first)
{
    for (char *pair; (pair = strsep(&line, ";"));) {
        pair += strspn(pair, " ");
        const char *name = strchr(pair, '=') ? strsep(&pair, "=") : "";
        secrets_add_cookie(secrets, name, pair);
        if (only_first)
            break;
    }
}

static void find_credentials(struct secrets *secrets, const char *line)
{
    const char *space = strchr(line, ' ');
    const char *token = space ? space + strspn(space, " ") : line;
    secrets_add(secrets, (struct secret){"", token, SECRET_CERTAIN});
    if (strncasecmp(line, "Basic ", strlen("Basic ")) != 0)
        return;
    struct buffer pair = {0};
    base64_decode(&pair, token, strlen(token));
    char *password = pair.data;
    const char *user = strsep(&password, ":");
    /* An API key often goes as the user, with no password. */
    if (user)
        secrets_add(secrets,
                    (struct secret){"", password && *password ? password : user, SECRET_CERTAIN});
    buffer_free(&pair);
}

/* Unlike a field's name, a header's is seldom an app's own word, so any part of it counts. */
static bool hints_at_secret(const char *header_name)
{
    static const char *const hints[] = {"token",  "secret", "password", "session",
                                        "x-auth", "csrf",   "jwt"};
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (strcasestr(header_name, hints[i]))
            return true;
    }
    return false;
}

void secrets_find_in_header(struct secrets *secrets, const char *name, const char *value)
{
    char *copy = xstrdup(value);
    char *rest = copy;
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct secret secret = {name, line};
        if (!strcasecmp(name, "cookie") || !strcasecmp(name, "set-cookie"))
            find_cookies(secrets, line, !strcasecmp(name, "set-cookie"));
        else if (strcasestr(name, "authorization"))
            find_credentials(secrets, line);
        else if (strcasestr(name, "access-control-"))
            continue; /* "Access-Control-Allow-Credentials: true" */
        else if (is_secret_name(name, false, &secret.certainty) || hints_at_secret(name))
            secrets_add(secrets, secret);
        else
            secrets_find_in_text(secrets, line, strlen(line));
    }
    free(copy);
}
