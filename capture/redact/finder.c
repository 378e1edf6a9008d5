#include "capture/redact/finder.h"

#include <sys/param.h>

#include "capture/redact/escapes.h"
#include "capture/redact/search.h"
#include "capture/redact/values.h"
#include "util/base64.h"

/* JSON in a script in a URL in JSON. */
#define MAX_DEPTH 4
#define MAX_NESTING 2
#define NEAR_BYTES 512
#define SHORTEST_TEXT 4
#define MAX_STAND_IN_NUMBER 100000000

struct finding *search_add(struct search *search, struct span span, struct span value,
                           struct span name, enum reason reason, enum reach reach)
{
    const char *text = search->text.start;
    VECTOR_PUSH(search->findings,
                (struct finding){.cut = {span.start - text, span.end - text},
                                 .value = xstrndup(value.start, span_size(value)),
                                 .name = name.start ? xstrndup(name.start, span_size(name)) : NULL,
                                 .reason = reason,
                                 .reach = reach});
    return &search->findings->items[search->findings->count - 1];
}

/* Finds what starts in `part` of the text. */
static void search_part(struct search *search, struct span part)
{
    for (const char *at = part.start; at < part.end; at++) {
        if (is_alnum(*at)) {
            struct span word = {at, at + 1};
            while (is_alnum(*word.end))
                word.end++;
            if (at >= search->shapes_from)
                search_at_word(search, word);
            if (*word.end == ' ')
                search_after_name(search, word);
            at = word.end - 1;
        } else if (*at == '=') {
            search_at_equals(search, at);
        } else if (*at == ':') {
            search_at_colon(search, at);
        } else if ((*at == '|' || *at == '?') && at[1] == *at) {
            search_at_fallback(search, at);
        } else if (*at == ',') {
            search_at_comma(search, at);
        } else if (*at == '/') {
            search_at_slash(search, at);
        } else if (*at == '<') {
            search_at_tag_start(search, at);
        } else if (*at == '>') {
            search_at_tag_end(search, at);
        } else if (*at == '{' || *at == '}') {
            search_end_pair(search, at);
        }
    }
}

static struct search search_of(struct span text, enum origin origin, finding_list *findings,
                               int nesting)
{
    return (struct search){.text = text,
                           .origin = origin,
                           .findings = findings,
                           .nesting = nesting,
                           .pair_held_until = text.start,
                           .messages_until = text.start,
                           .secrets_until = text.start,
                           .fields_from = text.start,
                           .shapes_from = text.start};
}

/* Away from its escapes, a text reads as it did before they were undone. */
static void search_near_escapes(struct search *search, const struct unescaped *layer)
{
    const char *text = search->text.start;
    for (size_t i = 0, done = 0; i < layer->ends.count; i++) {
        size_t at = layer->ends.items[i].unescaped;
        size_t from = at > done + NEAR_BYTES ? at - NEAR_BYTES : done;
        if (from > done)
            search_end_pair(search, text + from);
        done = MIN(at + NEAR_BYTES, span_size(search->text));
        while (from > 0 && from < done && is_alnum(text[from - 1]) && is_alnum(text[from]))
            from++;
        search_part(search, (struct span){text + from, text + done});
    }
}

/* Searches the text, then the text with its escapes undone, and so on. `layer` is what the text was
 * made from, at a `depth` above 0. */
static void search_layers(struct search search, const struct unescaped *layer, int depth)
{
    if (layer)
        search_near_escapes(&search, layer);
    else
        search_part(&search, search.text);
    struct unescaped inner = {0};
    if (depth < MAX_DEPTH && escapes_undo(search.text, &inner)) {
        size_t first = search.findings->count;
        struct span text = {inner.text.data, inner.text.data + inner.text.size};
        search_layers(search_of(text, search.origin, search.findings, search.nesting), &inner,
                      depth + 1);
        for (size_t i = first; i < search.findings->count; i++) {
            struct cut *cut = &search.findings->items[i].cut;
            size_t quote_end = escapes_origin(&inner, cut->quote_start + cut->quote_size);
            cut->start = escapes_origin(&inner, cut->start);
            cut->end = escapes_origin(&inner, cut->end);
            cut->quote_start = escapes_origin(&inner, cut->quote_start);
            cut->quote_size = quote_end - cut->quote_start;
            search.findings->items[i].depth++;
        }
    }
    escapes_free(&inner);
}

void search_base64(struct search *search, struct span digits, enum origin origin)
{
    if (search->nesting >= MAX_NESTING)
        return;
    struct buffer bytes = {0};
    base64_decode(&bytes, digits.start, span_size(digits));
    size_t first = search->findings->count;
    struct span text = {buffer_text(&bytes), buffer_text(&bytes) + bytes.size};
    search_layers(search_of(text, origin, search->findings, search->nesting + 1), NULL, 0);
    size_t offset = digits.start - search->text.start;
    for (size_t i = first; i < search->findings->count; i++) {
        struct cut *cut = &search->findings->items[i].cut;
        size_t from = (cut->start * 8 + 5) / 6;
        size_t count = cut->end * 8 / 6 > from ? cut->end * 8 / 6 - from : 0;
        *cut = (struct cut){offset + from, offset + from + count, .base64_digits = count,
                            .first_digit = (int)(from % 4)};
    }
    buffer_free(&bytes);
}

static int compare_findings(const void *left_finding, const void *right_finding)
{
    const struct finding *left = left_finding;
    const struct finding *right = right_finding;
    if (left->cut.start != right->cut.start)
        return left->cut.start < right->cut.start ? -1 : 1;
    if (left->depth != right->depth)
        return left->depth - right->depth;
    if (left->cut.end != right->cut.end)
        return left->cut.end > right->cut.end ? -1 : 1;
    return left->reach != right->reach ? (int)right->reach - (int)left->reach
                                       : (int)right->reason - (int)left->reason;
}

static void finding_free(struct finding *finding)
{
    xstrset(&finding->value, NULL);
    xstrset(&finding->name, NULL);
}

/* Most values are found again in each layer, where they may have lost an escape of their own. */
static void drop_repeats(finding_list *findings)
{
    size_t count = 0;
    struct finding *last = NULL;
    for (size_t i = 0; i < findings->count; i++) {
        struct finding next = findings->items[i];
        bool is_empty = next.cut.start == next.cut.end;
        if (is_empty || !last || last->cut.start != next.cut.start ||
            (last->depth == next.depth && last->reach < next.reach)) {
            findings->items[count++] = next;
            last = is_empty ? last : &findings->items[count - 1];
        } else if (!last->is_bounded && next.cut.end > last->cut.end) {
            finding_free(last);
            *last = next;
        } else {
            finding_free(&next);
        }
    }
    findings->count = count;
}

void find_secrets(struct span text, struct place place, finding_list *findings)
{
    struct search search = search_of(text, place.origin, findings, 0);
    /* A line of cookies is no form, in which a value would go on past the ";". */
    if (place.kind == PLACE_HEADER && is_cookie_header(place.name))
        search.origin = ORIGIN_DATA;
    if (place.kind == PLACE_HEADER)
        search_header(&search, place.name, text);
    else if (place.kind == PLACE_COOKIE)
        search_cookie(&search, place.name, text);
    else if (place.kind == PLACE_FIELD)
        search_field(&search, &(struct field){place.name, text, place.origin, .is_bounded = true});
    if (span_size(text) >= SHORTEST_TEXT)
        search_layers(search, NULL, 0);
    if (findings->count > 1) {
        qsort(findings->items, findings->count, sizeof *findings->items, compare_findings);
        drop_repeats(findings);
    }
}

void findings_free(finding_list *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
    *findings = (finding_list){0};
}

void learn_secrets(struct secrets *secrets, struct span text, struct place place)
{
    finding_list findings = {0};
    find_secrets(text, place, &findings);
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *found = &findings.items[i];
        secrets_add(secrets,
                    (struct secret){found->value, found->name, found->reason, found->reach});
    }
    findings_free(&findings);
    for (const char *at = text.start; (at = strstr(at, STAND_IN_START "-")); at++) {
        unsigned long number = strtoul(at + strlen(STAND_IN_START "-"), NULL, 10);
        if (number > secrets->highest_seen && number < MAX_STAND_IN_NUMBER)
            secrets->highest_seen = number;
    }
}
