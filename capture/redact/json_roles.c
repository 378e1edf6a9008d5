#include "capture/redact/json_roles.h"

#define MAX_ANCESTORS 8
#define LONGEST_DATE 40

static bool is_among(struct span text, const char *const *words)
{
    while (*words && !span_is(text, *words))
        words++;
    return *words;
}

static bool ends_with(struct span text, const char *ending)
{
    return span_size(text) >= strlen(ending) &&
           span_is((struct span){text.end - strlen(ending), text.end}, ending);
}

/* An item of an array goes by the array's key. */
static struct span key_of(const struct json_record *record, uint32_t number)
{
    for (int i = 0; number != JSON_NO_ITEM && i < MAX_ANCESTORS; i++) {
        const struct json_item *item = &record->items.items[number];
        if (item->key.start)
            return item->key;
        number = item->parent;
    }
    return span_of(record->key);
}

/* As it is written, less its quotes; empty if there is none. */
static struct span sibling(const struct json_record *record, const struct json_item *item,
                           const char *key)
{
    const struct json_item *other = json_item_member(record, item->parent, key);
    if (!other)
        return (struct span){0};
    bool is_string = *other->text.start == '"';
    return span_trim((struct span){other->text.start + is_string, other->text.end - is_string});
}

static bool is_in_request(const struct json_record *record, const struct json_item *item)
{
    for (int i = 0; item->parent != JSON_NO_ITEM && i < MAX_ANCESTORS; i++) {
        item = &record->items.items[item->parent];
        if (span_is(item->key, "request"))
            return true;
    }
    return false;
}

/* The `text` of a body or of what was typed, or the `data` of a message. */
static struct role role_of_content(const struct json_record *record, const struct json_item *item,
                                   enum origin origin)
{
    if (span_is(sibling(record, item, "action"), "type"))
        return (struct role){ROLE_TEXT,
                             {ORIGIN_SENT, PLACE_FIELD, sibling(record, item, "target")}};
    struct span type = sibling(record, item, "mimeType");
    if (span_is(sibling(record, item, "type"), "send"))
        origin = ORIGIN_SENT;
    else if (origin != ORIGIN_SENT &&
             (span_contains(type, "script") || span_contains(type, "/css")))
        origin = ORIGIN_CODE;
    if (!span_is(sibling(record, item, "encoding"), "base64") &&
        !span_is(sibling(record, item, "_encoding"), "base64") &&
        !span_is(sibling(record, item, "opcode"), "2"))
        return (struct role){ROLE_TEXT, {origin}};
    bool is_media = (span_starts_with(type, "image") && !span_contains(type, "svg")) ||
                    span_starts_with(type, "audio") || span_starts_with(type, "video") ||
                    span_contains(type, "font");
    return (struct role){is_media ? ROLE_FORMAT : ROLE_BASE64, {origin}};
}

static struct role role_of_string(const struct json_record *record, uint32_t number)
{
    static const char *const formats[] = {
        "encoding",    "_encoding",  "ph",   "cat",       "mappings", "node_fields", "node_types",
        "edge_fields", "edge_types", "kind", "errorKind", "snapshot", "sha256",      NULL};
    static const char *const code[] = {"sourceText", "sourcesContent", NULL};
    static const char *const commands[] = {"command_line", "command-line", "commandLine", NULL};
    const struct json_item *item = &record->items.items[number];
    struct span key = key_of(record, number);
    if (is_among(key, formats))
        return (struct role){ROLE_FORMAT};
    /* A password that is today's date must not spoil every entry. */
    if (span_is(key, "startedDateTime") && span_size(item->text) <= LONGEST_DATE)
        return (struct role){ROLE_NONE};
    if (is_among(key, commands))
        return (struct role){ROLE_COMMAND_LINE};
    if (is_among(key, code))
        return (struct role){ROLE_TEXT, {ORIGIN_CODE}};

    bool is_sent =
        ends_with(key, "url") || ends_with(key, "headersText") || is_in_request(record, item);
    enum origin origin = is_sent ? ORIGIN_SENT : ORIGIN_DATA;
    if (span_is(key, "text") || span_is(key, "data"))
        return role_of_content(record, item, origin);
    struct span list = key_of(record, item->parent);
    struct span name = span_is(key, "value") ? sibling(record, item, "name") : (struct span){0};
    if (name.start && span_is(list, "cookies"))
        return (struct role){ROLE_TEXT, {origin, PLACE_COOKIE, name}};
    bool is_header = ends_with(list, "headers") && (name.start || !span_is(key, "name"));
    return (struct role){ROLE_TEXT,
                         {origin, is_header ? PLACE_HEADER : PLACE_FIELD, name.start ? name : key}};
}

struct role json_role(const struct json_record *record, uint32_t number)
{
    const struct json_item *item = &record->items.items[number];
    if (*item->text.start == '"')
        return role_of_string(record, number);
    bool is_sources = span_is(item->key, "sourcesContent") && item->child_count > 0;
    return (struct role){is_sources ? ROLE_SOURCES : ROLE_NONE};
}
