#include "capture/redact/matcher.h"

#include <ctype.h>
#include <string.h>

#include "capture/redact/escapes.h"
#include "capture/redact/patterns.h"
#include "util/text.h"

/* V8 and the inspector cut long strings, so this much of a secret's beginning counts as all. */
#define BEGINNING_BYTES 64
#define SHORTEST_PATTERN 3
#define MAX_FORKS 256
/* Masking one secret can bare the edge of another. */
#define MAX_PASSES 3

static const char BASE64_DIGITS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char BASE64_ASTERISKS[] = "Kioq";

struct redactor {
    pattern_list patterns;
    bool may_start[1 << 16]; /* by the hash of a pattern's first bytes */
    bool is_first_byte[256];
};

/* One way to read the text so far. The patterns from `low` to before `high` begin like that. */
struct trail {
    const char *at;
    size_t depth;
    size_t low;
    size_t high;
    const char *origins[PATTERN_LONG_BYTES]; /* where its last bytes were read, by depth */
};

struct match {
    const struct pattern *pattern; /* NULL if there is none */
    const char *start;
    const char *end;
    size_t depth;
};

struct scan {
    const struct redactor *redactor;
    const char *text;
    const char *end;
    enum redact_scope scope;
    const char *start; /* of the match being tried */
    struct match best;
    struct trail *forks; /* MAX_FORKS of them */
    size_t fork_count;
};

static uint16_t hash_start(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    return (uint32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16) * 2654435761U >> 16;
}

struct redactor *redactor_new(const struct secrets *secrets)
{
    struct redactor *redactor = xalloc(sizeof *redactor);
    redactor->patterns = patterns_make(secrets);
    for (size_t i = 0; i < redactor->patterns.count; i++) {
        const char *text = redactor->patterns.items[i].text;
        redactor->may_start[hash_start(text)] = true;
        redactor->is_first_byte[(unsigned char)*text] = true;
    }
    return redactor;
}

void redactor_free(struct redactor *redactor)
{
    if (redactor)
        patterns_free(&redactor->patterns);
    free(redactor);
}

/* Matching */

/* The first of the trail's patterns whose next byte is at least `byte`. */
static size_t lower_bound(const struct scan *scan, const struct trail *trail, int byte)
{
    size_t low = trail->low;
    for (size_t high = trail->high; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((unsigned char)scan->redactor->patterns.items[middle].text[trail->depth] < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool advance(const struct scan *scan, struct trail *trail,
                    const struct escape_reading *reading)
{
    for (size_t i = 0; i < reading->size; i++) {
        unsigned char byte = reading->bytes[i];
        trail->low = lower_bound(scan, trail, byte);
        trail->high = lower_bound(scan, trail, byte + 1);
        if (!byte || trail->low == trail->high)
            return false;
        trail->origins[trail->depth++ % PATTERN_LONG_BYTES] = trail->at;
    }
    trail->at = reading->end;
    return true;
}

static bool follows_word(const struct scan *scan, const char *at)
{
    return at > scan->text && isalnum((unsigned char)at[-1]) && !escapes_end_at(scan->text, at);
}

static void consider(struct scan *scan, const struct trail *trail, const struct pattern *pattern)
{
    const char *start =
        pattern->name_size ? trail->origins[pattern->name_size % PATTERN_LONG_BYTES] : scan->start;
    if ((scan->scope == REDACT_UNMISTAKABLE && !pattern->unmistakable) ||
        (pattern->form == FORM_WORD &&
         (follows_word(scan, scan->start) || isalnum((unsigned char)*trail->at))) ||
        text_starts_with(start, REDACTED))
        return;
    if (!scan->best.pattern || trail->at > scan->best.end)
        scan->best = (struct match){pattern, start, trail->at, trail->depth};
}

static void consider_all(struct scan *scan, const struct trail *trail)
{
    const struct pattern *patterns = scan->redactor->patterns.items;
    for (size_t i = trail->low; i < trail->high && patterns[i].size == trail->depth; i++)
        consider(scan, trail, &patterns[i]);
    if (trail->depth >= BEGINNING_BYTES && !patterns[trail->low].name_size)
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

/* Goes on with the most decoded reading that fits, and leaves any others as forks. */
static void follow(struct scan *scan, struct trail trail)
{
    for (bool alive = true; alive;) {
        consider_all(scan, &trail);
        struct escape_reading readings[ESCAPES_MAX_READINGS];
        size_t count = trail.at < scan->end ? escapes_read(trail.at, readings) : 0;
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
    const struct redactor *redactor = scan->redactor;
    if (!escapes_may_start(*start) &&
        !(redactor->is_first_byte[(unsigned char)*start] &&
          (redactor->may_start[hash_start(start)] || escapes_may_start(start[1]) ||
           escapes_may_start(start[2]))))
        return false;
    scan->start = start;
    scan->best.pattern = NULL;
    scan->fork_count = 0;
    follow(scan, (struct trail){start, .high = redactor->patterns.count});
    for (size_t i = 0; i < scan->fork_count; i++)
        follow(scan, scan->forks[i]);
    return scan->best.pattern;
}

/* Masking */

/* Gives the bits of `digit` that `mask` picks the values that they have among asterisks. */
static char blend(char digit, size_t place, int mask)
{
    const char *own = strchr(BASE64_DIGITS, digit == '-' ? '+' : digit == '_' ? '/' : digit);
    if (!digit || !own)
        return digit;
    long asterisk = strchr(BASE64_DIGITS, BASE64_ASTERISKS[place % 4]) - BASE64_DIGITS;
    return BASE64_DIGITS[((own - BASE64_DIGITS) & ~mask) | (asterisk & mask)];
}

/* The digit at each edge holds bits of both the secret and its neighbour. Returns where the text
 * goes on. */
static const char *mask_base64(const struct scan *scan, struct buffer *out)
{
    const struct match *match = &scan->best;
    size_t first = match->pattern->first_digit;
    size_t last = first + match->depth;
    if (first > 0 && out->size > 0 && !escapes_end_at(scan->text, match->start))
        out->data[out->size - 1] = blend(out->data[out->size - 1], first - 1, first == 2 ? 15 : 3);
    for (size_t place = first; place < last; place++)
        buffer_putc(out, BASE64_ASTERISKS[place % 4]);
    if (last % 4 == 0 || match->end == scan->end || match->depth < match->pattern->size)
        return match->end;
    buffer_putc(out, blend(*match->end, last, last % 4 == 1 ? 48 : 60));
    return match->end + 1;
}

/* Masking only the first of two secrets that overlap would leave the rest of the second. */
static void take_in_overlaps(struct scan *scan)
{
    struct match whole = scan->best;
    for (const char *at = whole.start; at < whole.end && scan->end - at >= SHORTEST_PATTERN; at++) {
        if (whole.end - at > BEGINNING_BYTES)
            at = whole.end - BEGINNING_BYTES;
        if (match_at(scan, at) && scan->best.end > whole.end && scan->best.start <= whole.end) {
            at = whole.end - 1;
            whole.end = scan->best.end;
        }
    }
    scan->best = whole;
}

static bool mask_once(struct scan *scan, struct buffer *out)
{
    const char *copied = scan->text;
    for (const char *at = scan->text; scan->end - at >= SHORTEST_PATTERN;) {
        if (*at == *REDACTED && text_starts_with(at, REDACTED)) {
            at += strlen(REDACTED);
        } else if (match_at(scan, at)) {
            buffer_append(out, copied, scan->best.start - copied);
            bool in_base64 = scan->best.pattern->form == FORM_BASE64;
            if (!in_base64) {
                take_in_overlaps(scan);
                buffer_puts(out, REDACTED);
            }
            at = copied = in_base64 ? mask_base64(scan, out) : scan->best.end;
        } else {
            at++;
        }
    }
    if (copied == scan->text)
        return false;
    buffer_append(out, copied, scan->end - copied);
    return true;
}

bool redactor_mask(const struct redactor *redactor, const char *text, size_t size,
                   enum redact_scope scope, struct buffer *out)
{
    struct trail forks[MAX_FORKS];
    int passes = 0;
    for (; redactor->patterns.count > 0 && passes < MAX_PASSES; passes++) {
        struct scan scan = {redactor, text, text + size, scope, .forks = forks};
        struct buffer masked = {0};
        if (!mask_once(&scan, &masked))
            break;
        buffer_free(out);
        *out = masked;
        text = buffer_text(out);
        size = out->size;
    }
    return passes > 0;
}
