/* Secrets that need no name: tokens, keys and card numbers of a known shape, and the parts of a URL
 * that open an account. */
#include <sys/param.h>

#include "capture/redact/search.h"
#include "capture/redact/values.h"
#include "util/base64.h"
#include "util/text.h"
#include "util/url.h"

#define SHORTEST_JWT_PART 8
#define SHORTEST_BASE64 16
#define SHORTEST_KEY 16
#define SHORTEST_BLOB 512
#define BLOB_WORD_BYTES 32
#define SHORTEST_PEM_BODY 24
#define LONGEST_CARD_DIGITS 19
#define SHORTEST_CARD_DIGITS 13
#define LAST_GROUP_DIGITS 14
#define CARD_WORD_REACH_BYTES 32
#define SHORTEST_LINK_TOKEN 16
#define MAX_LINK_SEGMENTS 3
#define MAX_SEGMENT_BYTES 4096
#define LONGEST_ROUTE_SEGMENT 40

static const struct span NO_NAME = {0};

static const char *skip_key_bytes(const char *at, const char *others)
{
    while (is_key_byte(*at) || is_one_of(*at, others))
        at++;
    return at;
}

static void add_shape(struct search *search, struct span span, struct span name, enum reason reason)
{
    search_add(search, span, span, name, reason, REACH_EVERYWHERE);
    search->shapes_from = span.end;
}

/* "eyJ" is `{"` in base64. With dots it is a token, signed or encrypted; without, it is JSON. */
static void take_jwt(struct search *search, const char *start)
{
    const char *end = skip_key_bytes(start, "");
    int parts = 1;
    while (parts < 5 && *end == '.') {
        const char *next = skip_key_bytes(end + 1, "");
        /* One that is encrypted directly has an empty part. */
        if (next - end <= SHORTEST_JWT_PART && !(next == end + 1 && *next == '.') &&
            !(parts == 1 && next > end + 2))
            break;
        end = next;
        parts++;
    }
    if (parts >= 3 || (parts == 2 && text_starts_with(strchr(start, '.'), ".eyJ"))) {
        add_shape(search, (struct span){start, end}, NO_NAME, REASON_JWT);
        return;
    }
    search->shapes_from = end = skip_key_bytes(start, "+/");
    bool is_source_map =
        text_starts_with(start, "eyJ2ZXJzaW9uIjoz") || text_starts_with(start, "eyJtYXBwaW5ncyI6");
    if (end - start >= SHORTEST_BASE64)
        search_base64(search, (struct span){start, end},
                      is_source_map ? ORIGIN_CODE : search->origin);
}

/* From "BEGIN" on. The lines that frame the key stay, and say what kind it was. */
static void take_pem(struct search *search, const char *begin)
{
    struct span label = {begin, begin + strspn(begin, "ABCDEFGHIJKLMNOPQRSTUVWXYZ ")};
    if (!span_contains(label, "PRIVATE KEY") || !text_starts_with(label.end, "-----")) {
        search->shapes_from = label.end;
        return;
    }
    struct span body = {label.end + strlen("-----"), NULL};
    body.end = body.start;
    while (!text_starts_with(body.end, "--") &&
           (is_alnum(*body.end) || is_one_of(*body.end, "+/= \t\r\n:,-.()")))
        body.end++;
    body = span_trim(body);
    search->shapes_from = body.end;
    if (span_size(body) < SHORTEST_PEM_BODY)
        return;
    add_shape(search, body, NO_NAME, REASON_PRIVATE_KEY);
    /* A line of it may be logged, or the lines joined otherwise. */
    struct span nowhere = {body.start, body.start};
    struct span first_line = span_trim(span_take_until(&body, '\n'));
    if (value_looks_random(first_line))
        search_add(search, nowhere, first_line, NO_NAME, REASON_PRIVATE_KEY, REACH_EVERYWHERE);
}

static bool is_basic_pair(struct span token)
{
    struct buffer pair = {0};
    base64_decode(&pair, token.start, span_size(token));
    bool is_pair = span_size(token) % 4 == 0 && strchr(buffer_text(&pair), ':');
    for (size_t i = 0; i < pair.size; i++)
        is_pair &= pair.data[i] >= ' ' && pair.data[i] <= '~';
    buffer_free(&pair);
    return is_pair;
}

/* "Bearer abc123", but not "Bearer token" or `Bearer realm="x"`. */
static void take_credentials(struct search *search, struct span scheme)
{
    struct span token = {scheme.end + 1, skip_key_bytes(scheme.end + 1, ".~+/|")};
    token.end += strspn(token.end, "=");
    while (token.end > token.start && token.end[-1] == '.')
        token.end--;
    bool is_basic = span_is(scheme, "Basic");
    if (is_basic
            ? span_size(token) >= 8 && is_basic_pair(token)
            : value_looks_random(token) || (span_is(scheme, "Bearer") && value_has_digit(token) &&
                                            span_size(token) >= 6 && !value_is_number(token)))
        search_credentials(search, scheme, (struct span){scheme.start, token.end});
}

static void take_prefixed_key(struct search *search, const char *start,
                              const struct key_prefix *prefix)
{
    struct span name = {start, start + strlen(prefix->text)};
    /* Those with a dot or a slash in the prefix have more of them further on. */
    const char *others = name.end[-1] == '.' ? "." : name.end[-1] == '/' ? "/" : "";
    struct span rest = {name.end, skip_key_bytes(name.end, others)};
    while (rest.end > rest.start && rest.end[-1] == '.')
        rest.end--;
    if (span_size(rest) < prefix->least_rest_bytes)
        return;
    /* An id of AWS is all capitals and of one length, and may have no digit. */
    bool is_id = is_upper(name.end[-1]) && span_size(rest) == prefix->least_rest_bytes &&
                 strspn(rest.start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == span_size(rest);
    bool is_plain_prefix = span_size(name) >= 4 && name.end[-1] == '_' && value_has_digit(rest) &&
                           !span_contains(rest, "_");
    if (is_id || is_plain_prefix || value_looks_random(rest))
        add_shape(search, (struct span){name.end[-1] == '/' ? rest.start : start, rest.end}, name,
                  REASON_KEY_PREFIX);
    else if (span_size(rest) > MAX_SEGMENT_BYTES)
        search->shapes_from = rest.end;
}

/* Cards */

static bool passes_luhn(const char *digits, size_t count)
{
    int sum = 0;
    for (size_t i = 0; i < count; i++) {
        int digit = (digits[count - 1 - i] - '0') * (i % 2 ? 2 : 1);
        sum += digit > 9 ? digit - 9 : digit;
    }
    return sum % 10 == 0;
}

/* Reads digits that are in one run, or in groups with the same gap between them. */
static const char *read_card_digits(const char *at, char *digits, size_t *count)
{
    char gap = is_one_of(at[4], " -+") ? at[4] : '\0';
    for (size_t in_group = 0;; at++) {
        if (is_digit(*at) && *count < LONGEST_CARD_DIGITS) {
            digits[(*count)++] = *at;
            in_group++;
        } else if (gap && *at == gap && in_group >= 4 && is_digit(at[1]) &&
                   *count < LAST_GROUP_DIGITS) {
            in_group = 0;
        } else {
            return at;
        }
    }
}

/* The name of the JSON member whose value is the number at `at`, with its closing quote. */
static struct span member_name_before(const struct search *search, const char *at)
{
    const char *text = search->text.start;
    at -= at > text && at[-1] == ' ';
    if (at - text < 2 || at[-1] != ':' || at[-2] != '"')
        return NO_NAME;
    struct span name = {at - 2, at - 1};
    while (name.start > text && span_size(name) < POLICY_MAX_NAME_BYTES &&
           is_key_byte(name.start[-1]))
        name.start--;
    return name;
}

/* The rare lengths are those of many an id, so they count only where a card is spoken of. */
static bool follows_card_word(const struct search *search, const char *at)
{
    struct span before = {at - MIN(at - search->text.start, CARD_WORD_REACH_BYTES), at};
    for (struct span word; span_size(word = span_take_word(&before));) {
        if (span_is(word, "card") || span_is(word, "pan") || span_is(word, "cc"))
            return true;
    }
    return false;
}

static void take_card(struct search *search, const char *start)
{
    char digits[LONGEST_CARD_DIGITS];
    size_t count = 0;
    const char *end = read_card_digits(start, digits, &count);
    char before = start > search->text.start ? start[-1] : '\0';
    /* Not a part of a fraction, an id or a list of numbers. */
    if (count < SHORTEST_CARD_DIGITS || is_key_byte(*end) || is_one_of(before, ".-_") ||
        (*end == '.' && is_alnum(end[1])) || !passes_luhn(digits, count) ||
        !(policy_is_card_range(digits, count) || follows_card_word(search, start)))
        return;
    if (before == '"' && policy_name_kind(member_name_before(search, start - 1)) == NAME_PUBLIC &&
        !follows_card_word(search, start))
        return;
    struct span member = member_name_before(search, start);
    bool is_bare = member.start || (is_one_of(before, "[,") && is_one_of(*end, ",]") &&
                                    is_one_of(*search->text.start, "{["));
    if ((search->origin == ORIGIN_CODE && !is_one_of(before, "\"'`")) ||
        (is_bare && (!member.start || policy_name_kind(member) == NAME_PUBLIC)))
        return;
    struct span number = {start, end};
    struct cut *cut =
        &search_add(search, number, number, NO_NAME, REASON_CARD, REACH_EVERYWHERE)->cut;
    if (member.start) {
        cut->quote_start = member.end - 1 - search->text.start;
        cut->quote_size = 1;
    }
}

/* A picture in base64 has every short shape in it by chance. */
static void skip_blob(struct search *search, const char *start)
{
    const char *end = skip_key_bytes(start, "+/");
    if (end - start > SHORTEST_BLOB)
        search->shapes_from = end;
}

void search_at_word(struct search *search, struct span word)
{
    const char *start = word.start;
    size_t size = span_size(word);
    bool goes_on = size >= SHORTEST_KEY || *word.end == '_' || *word.end == '-' ||
                   *word.end == '.' || *word.end == '/';
    const struct key_prefix *prefix = goes_on ? policy_key_prefix(start) : NULL;
    if (!prefix && size < 4)
        return;
    if (prefix)
        take_prefixed_key(search, start, prefix);
    else if (*start >= '2' && *start <= '6' && is_digit(word.end[-1]) &&
             size <= LONGEST_CARD_DIGITS)
        take_card(search, start);
    else if (start[0] == 'e' && start[1] == 'y' && start[2] == 'J')
        take_jwt(search, start);
    else if (size >= BLOB_WORD_BYTES && (*word.end == '+' || *word.end == '/'))
        skip_blob(search, start);
    else if (*word.end != ' ' || size > strlen("Bearer"))
        return;
    else if (span_is(word, "Bearer") || span_is(word, "Basic") || span_is(word, "Token"))
        take_credentials(search, word);
    else if (span_is(word, "BEGIN"))
        take_pem(search, start);
}

/* URLs */

void search_url_login(struct search *search, const char *authority)
{
    struct span login = {authority, authority + strcspn(authority, "/?#\"'<>\\ \t\r\n")};
    login.end = memrchr(login.start, '@', span_size(login));
    if (!login.end)
        return;
    struct span user = span_take_until(&login, ':');
    /* With no password, a long user is a token. */
    struct span secret = span_size(login) ? login : value_looks_random(user) ? user : login;
    struct buffer decoded = {0};
    url_decode(&decoded, secret.start, span_size(secret));
    struct span value = span_of(buffer_text(&decoded));
    if (!value_is_placeholder(value))
        search_add(search, secret, value, NO_NAME, REASON_URL_PASSWORD,
                   value_is_distinctive(value) ? REACH_EVERYWHERE : REACH_IN_PLACE)
            ->is_bounded = true;
    buffer_free(&decoded);
}

static struct span segment_after(const char *slash)
{
    struct span segment = {slash + 1, slash + 1};
    while (span_size(segment) < MAX_SEGMENT_BYTES &&
           (is_key_byte(*segment.end) || is_one_of(*segment.end, ".~=%")))
        segment.end++;
    while (segment.end > segment.start && segment.end[-1] == '.')
        segment.end--;
    return segment;
}

static bool is_route(struct span segment)
{
    if (span_size(segment) > LONGEST_ROUTE_SEGMENT || span_contains(segment, ".") ||
        value_looks_random(segment))
        return false;
    if (span_is(segment, "sign-in") || span_is(segment, "sign_in") || span_is(segment, "log-in"))
        return true;
    for (struct span word; span_size(word = span_take_word(&segment));) {
        if (policy_is_route_word(word))
            return true;
    }
    return false;
}

/* After "users" comes an id, and after "commit" a hash. */
static bool introduces_an_id(struct span segment)
{
    return policy_name_kind(segment) == NAME_PUBLIC || span_is(segment, "static") ||
           span_is(segment, "user") ||
           (span_size(segment) > 4 && segment.end[-1] == 's' && is_lower(segment.end[-2]) &&
            !value_has_digit(segment));
}

static bool is_file_name(struct span segment)
{
    const char *dot = memrchr(segment.start, '.', span_size(segment));
    return dot && segment.end - dot <= (long)strlen(".woff2");
}

void search_at_slash(struct search *search, const char *at)
{
    if (!is_letter(at[1]) || at < search->shapes_from)
        return;
    struct span route = segment_after(at);
    if (*route.end != '/' || !is_route(route))
        return;
    struct span segment = route;
    for (int i = 0; i < MAX_LINK_SEGMENTS && *segment.end == '/'; i++) {
        segment = segment_after(segment.end);
        if (span_size(segment) >= SHORTEST_LINK_TOKEN && !is_file_name(segment) &&
            value_looks_random(segment)) {
            struct buffer decoded = {0};
            url_decode(&decoded, segment.start, span_size(segment));
            search_add(search, segment, span_of(decoded.data), route, REASON_ROUTE,
                       REACH_EVERYWHERE);
            buffer_free(&decoded);
        } else if (introduces_an_id(segment)) {
            return;
        }
    }
}
