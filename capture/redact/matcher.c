#include "capture/redact/matcher.h"

#include "capture/redact/escapes.h"
#include "capture/redact/patterns.h"
#include "capture/redact/values.h"

/* V8 and the inspector cut long strings, so this much of a secret's beginning counts as all. */
#define BEGINNING_BYTES 64
#define MAX_FORKS 256
#define FILTER_BITS_PER_PATTERN 64

/* Says of most texts that no pattern starts with their first `width` bytes. */
struct filter {
    unsigned char *bits;
    int shift;
    size_t width;
};

struct matcher {
    pattern_list patterns;
    struct filter long_starts, short_starts, all_starts;
    bool is_first_byte[256];
};

/* One way to read the text so far. The patterns from `low` to before `high` begin like that. */
struct trail {
    const char *at;
    size_t depth;
    size_t low;
    size_t high;
};

struct scan {
    const struct matcher *matcher;
    struct span text;
    enum match_scope scope;
    const char *start;          /* of the match being tried */
    const struct pattern *best; /* NULL if there is none */
    struct trail best_trail;
    struct trail *forks; /* MAX_FORKS of them */
    size_t fork_count;
};

/* Filters */

static struct filter filter_new(size_t count, size_t width)
{
    int bits = 16;
    while (((size_t)1 << bits) < count * FILTER_BITS_PER_PATTERN)
        bits++;
    return (struct filter){xalloc((size_t)1 << (bits - 3)), 64 - bits, width};
}

static inline uint64_t filter_hash(const struct filter *filter, const char *text)
{
    uint64_t bytes = 0;
    if (filter->width == PATTERN_LONG_BYTES)
        memcpy(&bytes, text, PATTERN_LONG_BYTES);
    else
        memcpy(&bytes, text, PATTERN_SHORTEST_BYTES);
    /* A space and a "+", which may stand for it, differ only in these bits. */
    bytes &= ~UINT64_C(0x0B0B0B0B0B0B0B0B) | (bytes >> 6 & UINT64_C(0x0101010101010101)) * 0xFF |
             (bytes >> 4 & UINT64_C(0x0101010101010101)) * 0xFF;
    return bytes * UINT64_C(0x9E3779B97F4A7C15) >> filter->shift;
}

static void filter_add(struct filter *filter, const char *text)
{
    uint64_t hash = filter_hash(filter, text);
    filter->bits[hash / 8] |= 1 << hash % 8;
}

static inline bool filter_passes(const struct filter *filter, const char *text)
{
    uint64_t hash = filter_hash(filter, text);
    return filter->bits[hash / 8] >> hash % 8 & 1;
}

struct matcher *matcher_new(const struct secrets *secrets, const char *home)
{
    struct matcher *matcher = xalloc(sizeof *matcher);
    matcher->patterns = patterns_make(secrets, home);
    matcher->long_starts = filter_new(matcher->patterns.count, PATTERN_LONG_BYTES);
    matcher->short_starts = filter_new(0, PATTERN_SHORTEST_BYTES);
    matcher->all_starts = filter_new(0, PATTERN_SHORTEST_BYTES);
    for (size_t i = 0; i < matcher->patterns.count; i++) {
        const struct pattern *pattern = &matcher->patterns.items[i];
        bool is_long = pattern->size >= PATTERN_LONG_BYTES;
        filter_add(is_long ? &matcher->long_starts : &matcher->short_starts, pattern->text);
        filter_add(&matcher->all_starts, pattern->text);
        matcher->is_first_byte[(unsigned char)*pattern->text] = true;
    }
    matcher->is_first_byte['+'] |= matcher->is_first_byte[' '];
    return matcher;
}

void matcher_free(struct matcher *matcher)
{
    if (!matcher)
        return;
    patterns_free(&matcher->patterns);
    free(matcher->long_starts.bits);
    free(matcher->short_starts.bits);
    free(matcher->all_starts.bits);
    free(matcher);
}

/* `plain_bytes` of the text from `at` on are sure to be no escape but "+". */
static inline bool may_match(const struct scan *scan, const char *at, size_t plain_bytes)
{
    const struct matcher *matcher = scan->matcher;
    if (plain_bytes < PATTERN_SHORTEST_BYTES)
        return plain_bytes == 0 || matcher->is_first_byte[(unsigned char)*at];
    if (!filter_passes(&matcher->all_starts, at))
        return false;
    if (plain_bytes < PATTERN_LONG_BYTES)
        return at + plain_bytes < scan->text.end || filter_passes(&matcher->short_starts, at);
    return filter_passes(&matcher->long_starts, at) || filter_passes(&matcher->short_starts, at);
}

/* Matching */

static unsigned char byte_of(const struct pattern *pattern, size_t depth)
{
    if (depth < sizeof pattern->head)
        return pattern->head >> (56 - 8 * depth);
    return pattern->text[depth];
}

/* The first of the trail's patterns whose next byte is at least `byte`. */
static size_t lower_bound(const struct scan *scan, const struct trail *trail, int byte)
{
    size_t low = trail->low;
    for (size_t high = trail->high; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (byte_of(&scan->matcher->patterns.items[middle], trail->depth) < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool advance(const struct scan *scan, struct trail *trail,
                    const struct escape_reading *reading)
{
    for (size_t i = 0; i < reading->size; i++, trail->depth++) {
        unsigned char byte = reading->bytes[i];
        trail->low = lower_bound(scan, trail, byte);
        trail->high = lower_bound(scan, trail, byte + 1);
        if (!byte || trail->low == trail->high)
            return false;
    }
    trail->at = reading->end;
    return true;
}

static bool follows_word(const struct scan *scan, const char *at)
{
    return at > scan->text.start && is_alnum(at[-1]) && !escapes_end_at(scan->text.start, at);
}

/* A code of "127" is not in "127.0.0.1", nor one of "1204" in "app.js:1204:7". */
static bool stands_alone(const struct scan *scan, const struct pattern *pattern, const char *end)
{
    const char *start = scan->start;
    if (follows_word(scan, start) || is_alnum(*end))
        return false;
    bool goes_on = is_one_of(*end, ".:-") && is_digit(end[1]);
    bool went_before =
        start - scan->text.start >= 2 && is_one_of(start[-1], ".:-") && is_digit(start[-2]);
    return !value_is_number(span_of(pattern->text)) || !(goes_on || went_before);
}

/* A folder such as "/root" or "/app" could also be a route. */
static bool is_home(const struct scan *scan, const struct pattern *pattern, const char *end)
{
    struct span before = {scan->start - strlen("/@fs"), scan->start};
    bool is_vite_url = before.start >= scan->text.start && span_is(before, "/@fs");
    bool has_parent = strchr(pattern->text + 1, '/');
    if (has_parent)
        return !is_key_byte(*end);
    return (is_vite_url || !follows_word(scan, scan->start)) && is_one_of(*end, "/\\%");
}

static void consider(struct scan *scan, const struct trail *trail, const struct pattern *pattern)
{
    if ((scan->scope == MATCH_UNMISTAKABLE && !pattern->unmistakable) ||
        (scan->scope == MATCH_IN_CODE && pattern->size == PATTERN_SHORTEST_BYTES) ||
        (pattern->form == FORM_WORD && !stands_alone(scan, pattern, trail->at)) ||
        (pattern->form == FORM_HOME && !is_home(scan, pattern, trail->at)))
        return;
    if (!scan->best || trail->at > scan->best_trail.at) {
        scan->best = pattern;
        scan->best_trail = *trail;
    }
}

static void consider_all(struct scan *scan, const struct trail *trail)
{
    const struct pattern *patterns = scan->matcher->patterns.items;
    for (size_t i = trail->low; i < trail->high && patterns[i].size == trail->depth; i++)
        consider(scan, trail, &patterns[i]);
    if (trail->depth >= BEGINNING_BYTES)
        consider(scan, trail, &patterns[trail->low]);
}

static void add_fork(struct scan *scan, const struct trail *trail)
{
    for (size_t i = 0; i < scan->fork_count; i++) {
        const struct trail *other = &scan->forks[i];
        if (other->at == trail->at && other->depth == trail->depth && other->low == trail->low)
            return;
    }
    if (scan->fork_count < MAX_FORKS)
        scan->forks[scan->fork_count++] = *trail;
}

/* Passes over the plain bytes that the text has in common with all the trail's patterns. */
static void skip_common(const struct scan *scan, struct trail *trail)
{
    const char *first = scan->matcher->patterns.items[trail->low].text;
    const char *last = scan->matcher->patterns.items[trail->high - 1].text;
    while (*trail->at && *trail->at == first[trail->depth] && *trail->at == last[trail->depth] &&
           !escapes_may_start(*trail->at)) {
        trail->at++;
        trail->depth++;
    }
}

/* Goes on with the most decoded reading that fits, and leaves any others as forks. */
static void follow(struct scan *scan, struct trail trail)
{
    for (bool alive = true; alive;) {
        skip_common(scan, &trail);
        consider_all(scan, &trail);
        struct escape_reading readings[ESCAPES_MAX_READINGS];
        size_t count = trail.at < scan->text.end ? escapes_read(trail.at, readings) : 0;
        const struct trail before = trail;
        alive = false;
        while (count-- > 0) {
            struct trail next = before;
            if (!advance(scan, &next, &readings[count]))
                continue;
            if (alive)
                add_fork(scan, &next);
            else
                trail = next;
            alive = true;
        }
    }
}

/* Finds the longest match that starts at `start`. */
static bool match_at(struct scan *scan, const char *start)
{
    scan->start = start;
    scan->best = NULL;
    scan->fork_count = 0;
    follow(scan, (struct trail){start, .high = scan->matcher->patterns.count});
    for (size_t i = 0; i < scan->fork_count; i++)
        follow(scan, scan->forks[i]);
    return scan->best;
}

void matcher_find(const struct matcher *matcher, struct span text, enum match_scope scope,
                  cut_list *cuts)
{
    if (matcher->patterns.count == 0)
        return;
    struct trail forks[MAX_FORKS];
    struct scan scan = {matcher, text, scope, .forks = forks};
    const char *escape = text.start + strcspn(text.start, "\\%&");
    for (const char *at = text.start; text.end - at >= PATTERN_SHORTEST_BYTES; at++) {
        if (at > escape)
            escape = at + strcspn(at, "\\%&");
        if (*at == *STAND_IN_START && stand_in_length(at)) {
            at += stand_in_length(at) - 1;
        } else if (may_match(&scan, at, escape - at) && match_at(&scan, at)) {
            const char *end = scan.best_trail.at;
            bool in_base64 = scan.best->form == FORM_BASE64;
            VECTOR_PUSH(cuts, (struct cut){at - text.start, end - text.start, scan.best->secret,
                                           .base64_digits = in_base64 ? scan.best_trail.depth : 0,
                                           .first_digit = scan.best->first_digit});
            /* Another secret may begin inside this one's end. */
            if (end - at > BEGINNING_BYTES)
                at = end - BEGINNING_BYTES;
        }
    }
}
