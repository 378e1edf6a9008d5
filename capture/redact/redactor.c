#include "capture/redact/redactor.h"

#include <stdio.h>

#include "capture/redact/escapes.h"
#include "capture/redact/values.h"

static const char BASE64_DIGITS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char BASE64_ASTERISKS[] = "Kioq";

struct redactor {
    const struct secrets *secrets;
    struct redactor_options options;
    struct matcher *matcher; /* NULL in that of redact_url */
};

char *redact_home_folder(void)
{
    const char *home = getenv("HOME");
    size_t length = home && *home == '/' ? strlen(home) : 0;
    while (length > 0 && home[length - 1] == '/')
        length--;
    return length > 0 ? xstrndup(home, length) : NULL;
}

struct redactor *redactor_new(const struct secrets *secrets, struct redactor_options options)
{
    struct redactor *redactor = xalloc(sizeof *redactor);
    char *home = options.hides_home ? redact_home_folder() : NULL;
    *redactor = (struct redactor){secrets, options, matcher_new(secrets, home)};
    free(home);
    return redactor;
}

void redactor_free(struct redactor *redactor)
{
    if (redactor)
        matcher_free(redactor->matcher);
    free(redactor);
}

const struct secrets *redactor_secrets(const struct redactor *redactor)
{
    return redactor->secrets;
}

struct redactor_options redactor_options(const struct redactor *redactor)
{
    return redactor->options;
}

struct short_text redactor_stand_in(const struct redactor *redactor, uint32_t secret)
{
    struct short_text stand_in;
    const char *fixed = redactor->options.stand_in;
    if (fixed || secret == INTERN_NONE)
        snprintf(stand_in.text, sizeof stand_in.text, "%s", fixed ? fixed : REDACTED);
    else
        snprintf(stand_in.text, sizeof stand_in.text, STAND_IN_START "-%u]",
                 redactor->secrets->highest_seen + secrets_get(redactor->secrets, secret).number);
    return stand_in;
}

/* What to cut */

static bool is_password(const struct redactor *redactor, uint32_t secret)
{
    enum reason reason =
        secret == INTERN_NONE ? REASON_NAME : secrets_get(redactor->secrets, secret).reason;
    return reason == REASON_PASSWORD || reason >= REASON_FIELD;
}

static void add_found(const struct redactor *redactor, struct span text, struct place place,
                      cut_list *cuts)
{
    finding_list findings = {0};
    find_secrets(text, place, &findings);
    for (size_t i = 0; i < findings.count; i++) {
        struct finding *found = &findings.items[i];
        found->cut.secret = secrets_find(redactor->secrets, found->value);
        if (found->cut.start < found->cut.end &&
            (found->reach > REACH_IF_PASSWORD || is_password(redactor, found->cut.secret)))
            VECTOR_PUSH(cuts, found->cut);
    }
    findings_free(&findings);
}

/* Of two secrets in one place the older counts, so that a value keeps its stand-in. */
static int compare_cuts(const void *left_cut, const void *right_cut)
{
    const struct cut *left = left_cut;
    const struct cut *right = right_cut;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    if (left->end != right->end)
        return left->end > right->end ? -1 : 1;
    if (left->secret != right->secret)
        return left->secret < right->secret ? -1 : 1;
    return (left->quote_size < right->quote_size) - (left->quote_size > right->quote_size);
}

/* Masking only the first of two secrets that overlap would leave the rest of the second. */
static void merge_overlaps(cut_list *cuts)
{
    qsort(cuts->items, cuts->count, sizeof *cuts->items, compare_cuts);
    size_t count = 1;
    for (size_t i = 1; i < cuts->count; i++) {
        struct cut *last = &cuts->items[count - 1];
        const struct cut *next = &cuts->items[i];
        if (next->start >= last->end) {
            cuts->items[count++] = *next;
        } else if (next->end > last->end) {
            last->base64_digits += last->base64_digits ? next->end - last->end : 0;
            last->end = next->end;
        }
    }
    cuts->count = count;
}

/* Writing */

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
static size_t write_base64(struct span text, const struct cut *cut, struct buffer *out)
{
    size_t first = cut->first_digit;
    size_t last = first + cut->base64_digits;
    if (first > 0 && out->size > 0 && !escapes_end_at(text.start, text.start + cut->start))
        out->data[out->size - 1] = blend(out->data[out->size - 1], first - 1, first == 2 ? 15 : 3);
    for (size_t place = first; place < last; place++)
        buffer_putc(out, BASE64_ASTERISKS[place % 4]);
    if (last % 4 == 0 || cut->end == span_size(text))
        return cut->end;
    buffer_putc(out, blend(text.start[cut->end], last, last % 4 == 1 ? 48 : 60));
    return cut->end + 1;
}

/* The quote to put around a stand-in, which is empty unless it replaces a number of JSON. */
static struct span quote_for(struct span text, const struct cut *cut)
{
    const char *at = text.start + cut->start;
    if (cut->quote_size || !is_digit(*at) || !is_one_of(text.start[cut->end], ",}] \r\n"))
        return (struct span){text.start + cut->quote_start,
                             text.start + cut->quote_start + cut->quote_size};
    at -= at > text.start && at[-1] == ' ';
    if (at - text.start < 2 || at[-1] != ':' || at[-2] != '"')
        return (struct span){at, at};
    struct span quote = {at - 2, at - 1};
    while (quote.start > text.start && quote.start[-1] == '\\')
        quote.start--;
    return quote;
}

/* Returns where the text goes on. */
static size_t write_cut(const struct redactor *redactor, struct span text, const struct cut *cut,
                        bool keeps_size, struct buffer *out)
{
    if (keeps_size && cut->base64_digits != cut->end - cut->start) {
        memset(buffer_reserve(out, cut->end - cut->start), '*', cut->end - cut->start);
        buffer_commit(out, cut->end - cut->start);
    } else if (cut->base64_digits) {
        return write_base64(text, cut, out);
    } else if (cut->secret == CUT_HOME) {
        /* As in "file:///~/app" and "/@fs/~/app". */
        bool in_url = out->size && (is_alnum(out->data[out->size - 1]) ||
                                    is_one_of(out->data[out->size - 1], "/."));
        buffer_puts(out, in_url ? "/~" : "~");
    } else {
        struct span quote = quote_for(text, cut);
        buffer_append(out, quote.start, span_size(quote));
        buffer_puts(out, redactor_stand_in(redactor, cut->secret).text);
        buffer_append(out, quote.start, span_size(quote));
    }
    return cut->end;
}

bool redactor_mask(const struct redactor *redactor, struct span text, struct masking masking,
                   struct buffer *out)
{
    cut_list cuts = {0};
    if (!masking.only_known)
        add_found(redactor, text, masking.place, &cuts);
    if (redactor->matcher)
        matcher_find(redactor->matcher, text, masking.scope, &cuts);
    if (cuts.count == 0)
        return false;
    merge_overlaps(&cuts);
    buffer_truncate(out, 0);
    size_t copied = 0;
    for (const struct cut *cut = cuts.items; cut < cuts.items + cuts.count; cut++) {
        /* The edge of base64 may have taken this one's first digit. */
        if (cut->start < copied)
            buffer_truncate(out, out->size - (copied - cut->start));
        else
            buffer_append(out, text.start + copied, cut->start - copied);
        copied = write_cut(redactor, text, cut, masking.keeps_size, out);
        if (masking.tally)
            tally_add_masked(masking.tally, cut->secret);
    }
    buffer_append(out, text.start + copied, span_size(text) - copied);
    free(cuts.items);
    return true;
}

static char *mask_copy(const struct redactor *redactor, const char *text, enum origin origin)
{
    struct buffer masked = {0};
    if (!redactor_mask(redactor, span_of(text), (struct masking){.place.origin = origin}, &masked))
        return xstrdup(text);
    return buffer_release(&masked);
}

char *redactor_mask_copy(const struct redactor *redactor, const char *text)
{
    return mask_copy(redactor, text, ORIGIN_DATA);
}

bool redactor_finds_known(const struct redactor *redactor, struct span text)
{
    cut_list cuts = {0};
    matcher_find(redactor->matcher, text, MATCH_UNMISTAKABLE, &cuts);
    free(cuts.items);
    return cuts.count > 0;
}

char *redact_url(const char *url, const char *stand_in)
{
    static const struct secrets none;
    struct redactor alone = {.secrets = &none, .options.stand_in = stand_in};
    return mask_copy(&alone, url, ORIGIN_SENT);
}
