/* Whether the value of a field, a header or a cookie is a secret, and how far it is masked. */
#include "capture/redact/escapes.h"
#include "capture/redact/search.h"
#include "capture/redact/values.h"
#include "util/base64.h"
#include "util/url.h"

#define SHORTEST_CODE_DIGITS 6
#define LONGEST_CODE_DIGITS 8
/* A token that is made of words and numbers is masked everywhere from this length on. */
#define LONG_TOKEN_BYTES 12

static bool is_one_word(struct span value)
{
    struct span rest = value;
    return span_size(span_take_word(&rest)) == span_size(value);
}

/* Whether a value that the page did not send says something about a secret, and is none. */
static bool is_message(const struct search *search, const struct field *field, struct span value)
{
    /* Also "^8.0.2" and "=". */
    struct span rest = value;
    if (value_reads_as_text(value) ||
        (!span_size(span_take_word(&rest)) && !is_digit(*value.start)))
        return true;
    if (value_has_digit(value) || value_looks_random(value))
        return false;
    /* A label starts with a capital. Those for "password" itself are known. */
    bool is_label = is_upper(*value.start) && !value_is_distinctive(value) &&
                    !(span_is(field->name, "password") && is_one_word(value));
    bool is_name = policy_name_kind(value) >= NAME_POSSIBLE &&
                   (field->origin == ORIGIN_CODE || is_one_word(value));
    return is_label || is_name || field->value.start < search->messages_until ||
           (span_size(value) == span_size(field->name) &&
            strncasecmp(value.start, field->name.start, span_size(value)) == 0);
}

/* A password may have spaces, and is no sentence for that. */
static bool is_distinctive_password(struct span value)
{
    while (value.start < value.end) {
        if (value_is_distinctive(span_take_until(&value, ' ')))
            return true;
    }
    return false;
}

static enum reach judge_password(const struct search *search, const struct field *field,
                                 enum name_kind kind, struct span value)
{
    bool is_short_number = value_is_number(value) && span_size(value) < 3;
    if ((field->is_uncertain && !(value_has_digit(value) && span_size(value) >= 4) &&
         !value_looks_random(value)) ||
        (is_short_number && (field->quote.start || field->origin != ORIGIN_SENT)))
        return REACH_IF_PASSWORD;
    if (field->origin != ORIGIN_SENT &&
        (is_message(search, field, value) ||
         (kind == NAME_CODE && !value_has_digit(value) && !value_looks_random(value))))
        return REACH_IF_PASSWORD;
    return is_distinctive_password(value) ? REACH_EVERYWHERE : REACH_IN_PLACE;
}

/* "color.primary.500", or "--color-primary-500". */
static bool is_design_token(struct span value)
{
    if (span_starts_with(value, "--"))
        return true;
    struct span first = span_take_until(&value, '.');
    struct span second = span_take_until(&value, '.');
    return span_size(value) && is_one_word(first) && is_one_word(second);
}

static enum reach judge_token(const struct search *search, const struct field *field,
                              struct span value)
{
    if (value_looks_random(value))
        return REACH_EVERYWHERE;
    bool is_long = span_size(value) >= LONG_TOKEN_BYTES && value_is_distinctive(value) &&
                   value_has_digit(value);
    if (field->origin == ORIGIN_CODE || (field->is_uncertain && !is_long))
        return REACH_NOWHERE;
    /* "max_tokens": 4096 */
    bool is_plural = span_size(field->name) && is_one_of(field->name.end[-1], "sS");
    if (value_is_number(value) &&
        (is_plural || (span_size(value) < SHORTEST_CODE_DIGITS &&
                       (field->quote.start || field->origin != ORIGIN_SENT))))
        return REACH_NOWHERE;
    if (field->origin != ORIGIN_SENT &&
        (is_message(search, field, value) || is_design_token(value)))
        return REACH_NOWHERE;
    return is_long ? REACH_EVERYWHERE : REACH_IN_PLACE;
}

static enum reach judge_possible(const struct field *field, struct span value)
{
    if (value_looks_random(value))
        return REACH_EVERYWHERE;
    bool is_one_time_code = field->origin == ORIGIN_SENT && span_is(field->name, "code") &&
                            value_is_number(value) && span_size(value) >= SHORTEST_CODE_DIGITS &&
                            span_size(value) <= LONGEST_CODE_DIGITS;
    return is_one_time_code ? REACH_IN_PLACE : REACH_NOWHERE;
}

/* JSON under a secret's name is searched, and its other members stay. */
static bool is_json(struct span value)
{
    return span_starts_with(value, "{\"") || span_starts_with(value, "[\"") ||
           span_starts_with(value, "[{") || span_is(value, "[]");
}

static void search_decoded(struct search *search, const struct field *field, enum name_kind kind,
                           struct span value)
{
    /* Storage often holds a string as JSON. */
    struct span span = field->value;
    if (span_size(value) > 2 && *span.start == '"' && span.end[-1] == '"' && !field->is_escaped) {
        span = (struct span){span.start + 1, span.end - 1};
        value = (struct span){value.start + 1, value.end - 1};
    }
    if (value_is_placeholder(value) || is_json(value) || span_contains(value, STAND_IN_START))
        return;
    enum reach reach = kind >= NAME_CODE    ? judge_password(search, field, kind, value)
                       : kind == NAME_TOKEN ? judge_token(search, field, value)
                                            : judge_possible(field, value);
    if (reach == REACH_NOWHERE)
        return;
    enum reason reason = kind >= NAME_CODE ? REASON_PASSWORD : REASON_NAME;
    struct finding *found = search_add(search, span, value, field->name, reason, reach);
    found->is_bounded = field->is_bounded;
    if (field->quote.start) {
        found->cut.quote_start = field->quote.start - search->text.start;
        found->cut.quote_size = span_size(field->quote);
    }
}

static void decode(const struct field *field, struct buffer *out)
{
    if (field->is_escaped) {
        escapes_undo_backslashes(field->value, out);
        return;
    }
    char *spaced = xstrndup(field->value.start, span_size(field->value));
    for (char *plus = spaced; (plus = strchr(plus, '+'));)
        *plus = ' ';
    url_decode(out, spaced, strlen(spaced));
    /* A key in base64 is often put into a URL with its "+" as it is. */
    if (value_looks_random(field->value) && span_size(field->value) >= 2 * LONG_TOKEN_BYTES) {
        buffer_truncate(out, 0);
        url_decode(out, field->value.start, span_size(field->value));
    }
    free(spaced);
}

static bool starts_with_scheme(struct span value)
{
    struct span scheme = span_take_until(&value, ' ');
    return span_is(scheme, "Bearer") || span_is(scheme, "Basic") || span_is(scheme, "Token");
}

bool is_inner_value(struct span name)
{
    return span_is(name, "value") || span_is(name, "digest") || span_is(name, "hash");
}

void search_field(struct search *search, const struct field *field)
{
    if (field->value.start == field->value.end)
        return;
    enum name_kind kind = policy_name_kind(field->name);
    bool in_secret = field->value.start < search->secrets_until;
    if (kind < NAME_POSSIBLE && !(kind == NAME_REQUEST && field->origin == ORIGIN_SENT) &&
        !(in_secret && (kind == NAME_REQUEST || is_inner_value(field->name))))
        return;
    if (kind < NAME_CODE && starts_with_scheme(field->value)) {
        if (field->origin == ORIGIN_SENT && !field->is_escaped)
            search_credentials(search, field->name, field->value);
        return;
    }
    if (span_is(field->name, "cookie") && span_contains(field->value, "=")) {
        if (field->origin != ORIGIN_CODE)
            search_header(search, field->name, field->value);
        return;
    }
    struct buffer decoded = {0};
    struct span value = field->value;
    if (field->is_escaped || field->is_encoded) {
        decode(field, &decoded);
        value = span_of(buffer_text(&decoded));
    }
    search_decoded(search, field, kind, value);
    buffer_free(&decoded);
}

/* Cookies */

void search_cookie(struct search *search, struct span name, struct span value)
{
    if (span_size(value) >= 2 && *value.start == '"' && value.end[-1] == '"')
        value = (struct span){value.start + 1, value.end - 1};
    struct buffer decoded = {0};
    url_decode(&decoded, value.start, span_size(value));
    struct span plain = span_of(buffer_text(&decoded));
    enum name_kind kind = policy_name_kind(name);
    /* A cookie may as well hold the id of what is on screen, or the commit that is deployed. */
    struct span last_word = {name.end - (span_size(name) < 2 ? 0 : 2), name.end};
    bool is_public = kind == NAME_PUBLIC && !span_is(last_word, "id");
    bool is_unique = (!is_public && value_looks_random(plain)) ||
                     (kind >= NAME_POSSIBLE && span_size(plain) >= LONG_TOKEN_BYTES &&
                      value_has_digit(plain) && value_is_distinctive(plain));
    if (!value_is_placeholder(plain))
        search_add(search, value, plain, name, REASON_COOKIE,
                   is_unique ? REACH_EVERYWHERE : REACH_IN_PLACE)
            ->is_bounded = true;
    buffer_free(&decoded);
}

static void search_cookies(struct search *search, struct span line, bool has_attributes)
{
    while (line.start < line.end) {
        struct span value = span_trim(span_take_until(&line, ';'));
        struct span name = {value.start, value.start};
        if (span_contains(value, "="))
            name = span_take_until(&value, '=');
        if (!span_is(name, "path") && !span_is(name, "domain") && !span_is(name, "expires") &&
            !span_is(name, "max-age") && !span_is(name, "samesite") && !span_is(value, "secure") &&
            !span_is(value, "httponly"))
            search_cookie(search, name, span_trim(value));
        /* Some tools join the cookies of a response with commas, and a date has one too. */
        while (has_attributes && line.start < line.end) {
            span_take_until(&line, ',');
            const char *next = span_trim(line).start;
            if (next < line.end && next[strcspn(next, "=,; \n")] == '=')
                break;
        }
    }
}

/* Headers */

static void learn_basic_password(struct search *search, struct span name, struct span token)
{
    struct buffer pair = {0};
    base64_decode(&pair, token.start, span_size(token));
    struct span password = span_of(buffer_text(&pair));
    struct span user = span_take_until(&password, ':');
    /* An API key often goes as the user, with no password or a dummy. */
    struct span nowhere = {token.start, token.start};
    if (value_looks_random(user) && !value_is_distinctive(password))
        search_add(search, nowhere, user, name, REASON_AUTHORIZATION, REACH_EVERYWHERE);
    else
        search_add(search, nowhere, password, name, REASON_PASSWORD,
                   value_is_distinctive(password) ? REACH_EVERYWHERE : REACH_IN_PLACE);
    buffer_free(&pair);
}

void search_credentials(struct search *search, struct span name, struct span value)
{
    struct span token = span_trim(value);
    struct span rest = token;
    struct span scheme = span_take_until(&rest, ' ');
    if (rest.start < rest.end || starts_with_scheme(token))
        token = span_trim(rest);
    if (value_is_placeholder(token))
        return;
    bool is_basic = span_is(scheme, "Basic");
    bool is_unique = value_is_distinctive(token) || (is_basic && span_size(token) >= 8);
    search_add(search, token, token, name, REASON_AUTHORIZATION,
               is_unique ? REACH_EVERYWHERE : REACH_IN_PLACE);
    if (is_basic)
        learn_basic_password(search, name, token);
}

/* A browser's WebSocket can send no other header, so tokens ride in this one. */
static void search_subprotocols(struct search *search, struct span name, struct span list)
{
    struct span before = {list.start, list.start};
    while (list.start < list.end) {
        struct span item = span_trim(span_take_until(&list, ','));
        if (value_looks_random(item))
            search_add(search, item, item, name, REASON_NAME, REACH_EVERYWHERE);
        else if (policy_name_kind(before) >= NAME_TOKEN)
            search_field(search, &(struct field){before, item, ORIGIN_SENT});
        before = item;
    }
}

static void search_header_line(struct search *search, struct span name, struct span line)
{
    if (is_cookie_header(name))
        search_cookies(search, line, span_is(name, "set-cookie"));
    else if (span_is(name, "sec-websocket-protocol"))
        search_subprotocols(search, name, line);
    else if (span_size(name) >= strlen("authorization") &&
             span_is((struct span){name.end - strlen("authorization"), name.end}, "authorization"))
        search_credentials(search, name, line);
    else
        search_field(search, &(struct field){name, line, ORIGIN_SENT, .is_bounded = true});
}

void search_header(struct search *search, struct span name, struct span value)
{
    /* The browser joins the values of a repeated header with line breaks. */
    while (value.start < value.end)
        search_header_line(search, name, span_trim(span_take_until(&value, '\n')));
}
