/* Picks names and their values out of text, by the byte between them: in URLs and forms, JSON,
 * JavaScript, GraphQL, HTML, XML, multipart bodies and lines of headers. */
#include <sys/param.h>

#include "capture/redact/search.h"
#include "capture/redact/values.h"
#include "util/text.h"

/* How far the end of an object, a list or a tag is looked for. */
#define MAX_GROUP_BYTES 65536
#define MAX_GAP_BYTES 80
#define MAX_REREAD_BYTES 1024
#define MAX_CELL_DEPTH 4
#define MAX_WEB_KEY_BYTES 2048
#define SHORTEST_WEB_KEY 22
/* For a value that only stands near a secret's name. */
#define SHORTEST_LOOSE_KEY 16

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'' || byte == '`';
}

static bool is_name_byte(char byte)
{
    return is_key_byte(byte) || byte == '.' || byte == '[' || byte == ']' || byte == '$';
}

static const char *skip(const char *at, const char *bytes)
{
    for (int count = 0; count < MAX_GAP_BYTES && is_one_of(*at, bytes); count++)
        at++;
    return at;
}

static char byte_before(const struct search *search, const char *at)
{
    return at > search->text.start ? at[-1] : '\0';
}

struct name {
    struct span text;
    struct span quote; /* empty for a bare name */
};

static struct name name_before(const struct search *search, const char *end)
{
    for (int count = 0; count < MAX_GAP_BYTES && byte_before(search, end) == ' '; count++)
        end--;
    /* config["token"] = */
    if (byte_before(search, end) == ']' && is_quote(byte_before(search, end - 1)))
        end--;
    char quote = is_quote(byte_before(search, end)) ? *--end : '\0';
    const char *start = end;
    while (start > search->text.start && end - start <= POLICY_MAX_NAME_BYTES &&
           (is_name_byte(start[-1]) || (quote && is_one_of(start[-1], " :/@"))))
        start--;
    if (quote && byte_before(search, start) != quote)
        start = end;
    return (struct name){{start, end}, {quote ? end : NULL, quote ? end + 1 : NULL}};
}

/* Reads the string that opens at `at`. One that is cut short ends with its line. */
static void read_quoted(const char *at, struct field *field)
{
    /* A block string of GraphQL. */
    if (strncmp(at, "\"\"\"", 3) == 0)
        at += 2;
    const char stops[] = {*at, '\\', '\n', '\0'};
    const char *end = at + 1;
    field->is_escaped = false;
    while (*(end += strcspn(end, stops)) == '\\' && end[1]) {
        field->is_escaped = true;
        end += 2;
    }
    field->value = (struct span){at + 1, end};
    field->is_bounded = *end == *at;
}

/* In `log("token:", token, "…")` what stands between the quotes is code. */
static bool is_between_strings(struct span value)
{
    return span_size(value) && is_one_of(*value.start, " +,.;:)]}>/?|&") &&
           (!value_looks_random(value) || span_contains(value, "(") || span_contains(value, ",") ||
            value.end[-1] == '+');
}

/* Pairs */

static bool names_a_pair(struct span name)
{
    return span_is(name, "name") || span_is(name, "key") || span_is(name, "id") ||
           span_is(name, "field") || span_is(name, "type") || span_is(name, "autocomplete") ||
           span_is(name, "property") || span_is(name, "selector") || span_is(name, "label");
}

static bool is_value_of_pair(struct span name)
{
    return span_is(name, "value") || span_is(name, "content") || span_is(name, "text") ||
           span_is(name, "string");
}

void search_end_pair(struct search *search, const char *at)
{
    if (at >= search->pair_held_until)
        search->pair_name = search->pair_value.value = (struct span){0};
}

static void take_field(struct search *search, const struct field *field)
{
    if (is_value_of_pair(field->name)) {
        search->pair_value = *field;
        search->pair_held_until = field->value.end;
        search_field(search, field);
    } else if (names_a_pair(field->name) &&
               policy_name_kind(field->value) >=
                   (span_is(field->name, "name") || span_is(field->name, "key") ? NAME_POSSIBLE
                                                                                : NAME_TOKEN) &&
               !(span_is(field->name, "type") && !span_is(field->value, "password"))) {
        search->pair_name = field->value;
    } else {
        search_field(search, field);
    }
    if (search->pair_name.start && search->pair_value.value.start) {
        struct field pair = search->pair_value;
        pair.name = search->pair_name;
        search->pair_value.value = (struct span){0};
        search_field(search, &pair);
    }
}

/* Spares the reading of a value that nothing asks for. */
static bool is_of_interest(const struct search *search, struct span name)
{
    return span_size(name) >= 2 &&
           (names_a_pair(name) || is_value_of_pair(name) || is_inner_value(name) ||
            policy_name_kind(name) >=
                (search->origin == ORIGIN_CODE ? NAME_POSSIBLE : NAME_REQUEST));
}

/* name="password", perhaps more headers, an empty line, and the value up to the boundary. */
static void take_form_part(struct search *search, struct span name)
{
    const char *at = name.end + 1;
    if (strncasecmp(at, "\r\nContent-Type:", strlen("\r\nContent-Type:")) == 0)
        at += 2 + strcspn(at + 2, "\r");
    if (strncmp(at, "\r\n\r\n", 4) == 0)
        search_field(search, &(struct field){name,
                                             {at + 4, at + 4 + strcspn(at + 4, "\r")},
                                             ORIGIN_SENT,
                                             .is_bounded = true});
}

static void take_quoted(struct search *search, struct name name, const char *at)
{
    if (!is_of_interest(search, name.text))
        return;
    struct field field = {name.text, .origin = search->origin};
    read_quoted(at, &field);
    if (!name.quote.start && (is_between_strings(field.value) || !field.is_bounded))
        return;
    take_field(search, &field);
    if (field.is_bounded && span_is(name.text, "name"))
        take_form_part(search, field.value);
}

/* NAME=VALUE */

static bool opens_parameter(const struct search *search, const char *name)
{
    char before = byte_before(search, name);
    return before == '?' || before == '#' ||
           (before == '&' && byte_before(search, name - 1) != '&') ||
           (!before && search->origin == ORIGIN_SENT);
}

static void take_bare(struct search *search, struct span name, const char *at)
{
    bool is_parameter = opens_parameter(search, name.start);
    if (span_size(name) < 2 || (!is_parameter && search->origin == ORIGIN_CODE) ||
        !(is_parameter ? policy_name_kind(name) >= NAME_REQUEST : is_of_interest(search, name)))
        return;
    /* What a request holds may be in no quotes or brackets, and have any of them in it. */
    bool is_all_form =
        is_parameter && search->origin == ORIGIN_SENT && !is_one_of(*search->text.start, "{[<");
    const char *stops = is_all_form    ? "&#\"<>\\ \t\r\n"
                        : is_parameter ? "&#\"'`<>\\ \t\r\n,;(){}"
                                       : "&#\"'`<>\\ \t\r\n,;(){}?";
    struct span value = {at, at + strcspn(at, stops)};
    search->fields_from = value.end;
    if (*value.end == '(' || *value.end == '{')
        return;
    /* The end of a sentence. */
    while (!is_all_form && value.end > at && is_one_of(value.end[-1], ".:"))
        value.end--;
    /* Minified code has no spaces: "user=ada password=lamp" is a log line, or a file of settings.
     */
    char before = byte_before(search, name.start);
    bool stands_alone = (!before || is_one_of(before, " \n")) && span_size(value) >= 4 &&
                        (!*value.end || is_one_of(*value.end, " &\r\n"));
    bool is_certain = is_parameter || stands_alone || search->element.start;
    struct field field = {
        name, value, is_parameter && search->origin != ORIGIN_CODE ? ORIGIN_SENT : search->origin,
        .is_encoded = true, .is_uncertain = !is_certain};
    size_t count = search->findings->count;
    if (is_parameter)
        search_field(search, &field);
    else
        take_field(search, &field);
    /* A value that is no secret may hold one: "session=/back?token=…". */
    if (count == search->findings->count && span_size(value) <= MAX_REREAD_BYTES)
        search->fields_from = at;
}

/* A formatter puts a long string on a line of its own. */
static const char *value_after(const char *at)
{
    const char *wrapped = skip(at, " \t\r\n");
    return is_quote(*wrapped) ? wrapped : skip(at, " ");
}

/* `token = abc` in a file of settings, or in a sentence. */
static void take_setting(struct search *search, struct span name, const char *at)
{
    if (search->origin == ORIGIN_CODE || policy_name_kind(name) < NAME_POSSIBLE)
        return;
    struct span value = {at, at + strcspn(at, "\"'`<>\\ \t\r\n,;&(){}[]")};
    search->fields_from = value.end;
    if (*value.end != '(')
        search_field(search, &(struct field){name, value, ORIGIN_DATA, .is_uncertain = true});
}

void search_at_equals(struct search *search, const char *at)
{
    if (at[1] == '=' || is_one_of(byte_before(search, at), "=!<>"))
        return;
    struct name name = name_before(search, at);
    /* const token: string = "…" */
    if (span_is(name.text, "string") && byte_before(search, name.text.start) == ' ' &&
        byte_before(search, name.text.start - 1) == ':')
        name = name_before(search, name.text.start - strlen(": "));
    /* PHP and Ruby write "password" => "…". */
    const char *after = at + 1 + (at[1] == '>' && name.quote.start);
    const char *value = name.text.end == at ? skip(after, " ") : value_after(after);
    if (is_quote(*value))
        take_quoted(search, name, value);
    else if (name.text.end == at && value == at + 1 && at >= search->fields_from)
        take_bare(search, name.text, value);
    else if (name.text.end < at && value > at + 1 && at >= search->fields_from)
        take_setting(search, name.text, value);
}

/* env.TOKEN || "…" */
void search_at_fallback(struct search *search, const char *at)
{
    const char *value = value_after(at + strlen("||"));
    if (!is_quote(*value))
        return;
    struct field field = {name_before(search, at).text, .origin = search->origin,
                          .is_uncertain = true};
    if (policy_name_kind(field.name) < NAME_POSSIBLE)
        return;
    read_quoted(value, &field);
    search_field(search, &field);
}

/* NAME: VALUE */

static const char *group_end(const char *open)
{
    int depth = 0;
    const char *at = open;
    for (; *at && at - open < MAX_GROUP_BYTES; at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (depth == 0)
            break;
    }
    return at;
}

static void take_list(struct search *search, struct name name, const char *open)
{
    struct field field = {name.text, .origin = search->origin};
    for (const char *at = open; *at == '[' || *at == ',';) {
        at = skip(at + 1, " \t\r\n");
        field.quote = is_quote(*at) ? (struct span){0} : name.quote;
        if (is_quote(*at))
            read_quoted(at, &field);
        else
            field.value = (struct span){at, at + strspn(at, "0123456789")};
        if (is_quote(*at) ? !field.is_bounded : !name.quote.start || at == field.value.end)
            return;
        /* "tokens": ["the", "quick", "fox"] */
        field.is_uncertain = policy_name_kind(name.text) == NAME_TOKEN;
        search_field(search, &field);
        at = skip(field.value.end + is_quote(*at), " \t\r\n");
    }
}

static void take_group(struct search *search, struct name name, const char *open)
{
    enum name_kind kind = policy_name_kind(name.text);
    if (kind == NAME_MESSAGE && open >= search->messages_until)
        search->messages_until = group_end(open);
    if (kind >= NAME_TOKEN && open >= search->secrets_until)
        search->secrets_until = group_end(open);
    if (kind >= NAME_POSSIBLE && *open == '[')
        take_list(search, name, open);
}

/* A header of STOMP, of HTTP in a log, or a line of YAML; or else "token: abc" in a sentence. */
static void take_unquoted(struct search *search, struct span name, const char *at)
{
    if (search->origin == ORIGIN_CODE || policy_name_kind(name) < NAME_POSSIBLE)
        return;
    bool starts_line = byte_before(search, name.start) == '\n';
    const char *margin = name.start;
    while (name.start - margin < MAX_GAP_BYTES && byte_before(search, margin) == ' ')
        margin--;
    bool is_cookie = is_cookie_header(name) && at[strcspn(at, "=\" \r\n")] == '=';
    if ((starts_line && search->origin == ORIGIN_SENT) || is_cookie) {
        struct span line = {at, at + strcspn(at, is_cookie ? "\r\n\"'\\" : "\r\n")};
        /* In a query of GraphQL, a line may name a variable. */
        if (*at != '$' && (is_cookie || !span_contains(line, "("))) {
            search->fields_from = line.end;
            search_header(search, name, line);
        }
        return;
    }
    struct span value = {at, at + strcspn(at, "\"'`<>\\ \t\r\n,;&(){}[]")};
    search->fields_from = value.end;
    bool fills_line =
        byte_before(search, margin) == '\n' && (!*value.end || is_one_of(*value.end, "\r\n"));
    if (*value.end != '(' && *at != '$')
        search_field(search,
                     &(struct field){name, value, ORIGIN_DATA, .is_uncertain = !fills_line});
}

/* The private numbers of a JSON Web Key have names of a letter or two. */
static void take_key_member(struct search *search, struct span name, const char *at)
{
    static const char *const names[] = {"d", "p", "q", "dp", "dq", "qi", "k"};
    size_t i = 0;
    while (i < COUNT_OF(names) && !span_is(name, names[i]))
        i++;
    if (i == COUNT_OF(names))
        return;
    struct span value = {at + 1, at + 1};
    while (is_key_byte(*value.end))
        value.end++;
    struct span near = {at - MIN(at - search->text.start, MAX_WEB_KEY_BYTES),
                        at + MIN(search->text.end - at, MAX_WEB_KEY_BYTES)};
    if (*value.end == *at && span_size(value) >= SHORTEST_WEB_KEY && span_contains(near, "kty\""))
        search_add(search, value, value, name, REASON_PRIVATE_KEY, REACH_EVERYWHERE);
}

void search_at_colon(struct search *search, const char *at)
{
    if (at[1] == '/' && at[2] == '/') {
        search_url_login(search, at + strlen("://"));
        return;
    }
    struct name name = name_before(search, at);
    const char *value = name.quote.start ? skip(at + 1, " \t\r\n") : value_after(at + 1);
    if (name.quote.start && is_quote(*value) && span_size(name.text) <= 2)
        take_key_member(search, name.text, value);
    if (span_size(name.text) < 2)
        return;
    if (is_quote(*value)) {
        take_quoted(search, name, value);
    } else if (*value == '{' || *value == '[') {
        take_group(search, name, value);
    } else if (name.quote.start && is_digit(*value)) {
        struct span digits = {value, value + strspn(value, "0123456789")};
        if (*digits.end != '.' && !is_letter(*digits.end))
            take_field(search, &(struct field){name.text, digits, search->origin,
                                               .is_bounded = true, .quote = name.quote});
    } else if (!name.quote.start && at >= search->fields_from) {
        take_unquoted(search, name.text, value);
    }
}

static bool is_long_key(struct span value)
{
    return span_size(value) >= SHORTEST_LOOSE_KEY && value_has_digit(value) &&
           value_looks_random(value);
}

/* "API key 'abc' is not valid", and "--token abc". */
void search_after_name(struct search *search, struct span word)
{
    struct span value = {word.end + 1 + is_quote(word.end[1]), NULL};
    value.end = value.start;
    while (is_key_byte(*value.end))
        value.end++;
    if (span_size(value) < SHORTEST_LOOSE_KEY || is_one_of(*value.end, "(=:/") ||
        (*value.end == '.' && is_alnum(value.end[1])) || search->origin == ORIGIN_CODE)
        return;
    struct span name = name_before(search, word.end).text;
    if (span_is(name, "key") && byte_before(search, name.start) == ' ')
        name.start = name_before(search, name.start).text.start;
    if (policy_name_kind(name) >= NAME_TOKEN && is_long_key(value))
        search_add(search, value, value, name, REASON_NAME, REACH_EVERYWHERE);
}

/* setItem("token", "…"), ["x-api-key", "…"], and such neighbours in a longer list. */
void search_at_comma(struct search *search, const char *at)
{
    const char *value = skip(at + 1, " ");
    if (!is_quote(*value) || !is_quote(byte_before(search, at)))
        return;
    struct name name = name_before(search, at);
    char before = span_size(name.text) ? byte_before(search, name.text.start - 1) : '\0';
    if (!is_one_of(before, "([,") ||
        policy_name_kind(name.text) < (before == ',' ? NAME_TOKEN : NAME_POSSIBLE))
        return;
    struct field field = {name.text, .origin = search->origin, .is_uncertain = true};
    read_quoted(value, &field);
    /* ["password", "password2"] is a list of names. */
    if (field.is_bounded && policy_name_kind(field.value) < NAME_POSSIBLE &&
        (before != ',' || is_long_key(field.value)))
        search_field(search, &field);
}

/* <Password>…</Password> */

void search_at_tag_start(struct search *search, const char *at)
{
    struct span name = {at + 1, at + 1};
    while (span_size(name) <= POLICY_MAX_NAME_BYTES && (is_key_byte(*name.end) || *name.end == ':'))
        name.end++;
    if (at < search->pair_held_until)
        return;
    bool opens = is_letter(*name.start) && is_one_of(*name.end, "> \t\r\n");
    search->element = opens ? name : (struct span){0};
    /* <name> and <value> are the parts of the element around them. */
    if (opens && !(*name.end == '>' && (names_a_pair(name) || is_value_of_pair(name))))
        search_end_pair(search, at);
    /* A property list has no element around each pair. */
    if (opens && span_is(name, "key"))
        search->pair_name = (struct span){0};
}

/* A server's error page lists its settings: <th>DB_PASSWORD</th><td><pre>'…'</pre></td> */
static void take_next_cell(struct search *search, struct span name, const char *close)
{
    const char *at = skip(close + strlen("</td>"), " \t\r\n");
    if (policy_name_kind(name) < NAME_TOKEN ||
        !(text_starts_with(at, "<td") || text_starts_with(at, "<dd")))
        return;
    for (int depth = 0; depth < MAX_CELL_DEPTH && *at == '<' && at[1] != '/'; depth++) {
        at += strcspn(at + 1, "<>") + 1;
        at = skip(at + (*at == '>'), " \t\r\n");
    }
    struct span value = span_trim((struct span){at, at + strcspn(at, "<")});
    if (span_size(value) > 2 && is_quote(*value.start) && value.end[-1] == *value.start)
        value = (struct span){value.start + 1, value.end - 1};
    /* An escaped quote is read once it is undone. */
    if (*value.start != '&')
        search_field(search, &(struct field){name, value, ORIGIN_DATA, .is_bounded = true,
                                             .is_uncertain = true});
}

void search_at_tag_end(struct search *search, const char *at)
{
    struct span element = search->element;
    if (!element.start || at < search->pair_held_until)
        return;
    search->element = (struct span){0};
    struct span text = {at + 1, at + 1 + strcspn(at + 1, "<")};
    const char *close = text.end;
    if (text.start == text.end && strncmp(close, "<![CDATA[", strlen("<![CDATA[")) == 0) {
        text.start += strlen("<![CDATA[");
        text.end = text.start + strcspn(text.start, "]<");
        close = text.end + (strncmp(text.end, "]]>", 3) == 0 ? 3 : 0);
    }
    if (strncmp(close, "</", 2) != 0 || strncmp(close + 2, element.start, span_size(element)) != 0)
        return;
    struct field field = {element, span_trim(text), search->origin, .is_bounded = true};
    if ((span_is(element, "td") || span_is(element, "th") || span_is(element, "dt")) &&
        close[strlen("</td")] == '>')
        take_next_cell(search, field.value, close);
    /* <param name="password">…</param>, but not <label id="password">Password</label> */
    if (search->pair_name.start && !is_value_of_pair(element)) {
        field.name = search->pair_name;
        field.is_uncertain = search->origin != ORIGIN_SENT;
    }
    if (!span_is(field.name, "code"))
        take_field(search, &field);
}
