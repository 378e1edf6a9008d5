#include "capture/verbs/search.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "capture/page/inspector.h"
#include "util/json_write.h"

#define MAX_NTH 9999
#define MAX_NESTING 16
#define MAX_LISTED 10
/* With the longest labels, more would not fit into an error's message. */
#define MAX_LISTING_BYTES 1200

/* A document to search, and what it has from the frames around it. */
struct scope {
    struct frame frame;
    const char *within; /* NULL if all of the document counts */
    double flaws;
    bool hidden;
    int nesting;
};

struct search {
    const struct verb_call *call;
    struct element_query query;
    struct matches *matches;
};

int query_count(struct element_query query)
{
    int count = !!query.ref + !!query.selector + !!query.text;
    return count ? count : query.role || query.within || query.nth;
}

static size_t nth_of(struct element_query query)
{
    return query.nth ? strtoul(query.nth, NULL, 10) : 0;
}

/* Takes "e8" also as "@e8" and "ref=e8". */
static const char *bare_ref(const char *ref)
{
    return !ref ? NULL : ref + (*ref == '@' ? 1 : strncmp(ref, "ref=", 4) == 0 ? 4 : 0);
}

/* Fails for a number that was never given out. */
static bool check_ref(struct inspector *inspector, const char *given, struct error *err)
{
    const char *ref = bare_ref(given);
    char *end = NULL;
    long long number = *ref == 'e' ? strtoll(ref + 1, &end, 10) : 0;
    if (number < 1 || *end)
        return error_set(err, ERROR_USAGE, "a ref looks like e8, not \"%s\"", given);
    return number < atomic_load(&inspector->next_ref) ||
           error_set(err, ERROR_SCRIPT, "there is no ref %s; \"tabcap snapshot\" gives refs", ref);
}

static bool check_query(struct inspector *inspector, struct element_query query, struct error *err)
{
    if (query.ref && (query.role || query.within || query.nth))
        return error_set(err, ERROR_USAGE, "--ref takes no --role, --within or --nth");
    if (!query.ref && !query.selector && !query.text && !query.role)
        return error_set(err, ERROR_USAGE, "--within and --nth need --text, --role or --selector");
    if (query.nth &&
        (!*query.nth || query.nth[strspn(query.nth, "0123456789")] || nth_of(query) > MAX_NTH))
        return error_set(err, ERROR_USAGE, "--nth must be a whole number from 0 to %d, not \"%s\"",
                         MAX_NTH, query.nth);
    return !query.ref || check_ref(inspector, query.ref, err);
}

/* The Query of find.js. The caller frees it. */
static char *request_for(struct element_query query, const char *within)
{
    static const char *const purposes[] = {"point", "click", "write", "choose",
                                           "press", "wait",  "count", "read"};
    struct buffer json = {0};
    json_write(&json,
               "{ref:%s,selector:%s,text:%s,role:%s,within:%s,nth:%zu,purpose:%s,waitId:%lld}",
               bare_ref(query.ref), query.selector, query.text, query.role, within, nth_of(query),
               purposes[query.purpose], (long long)query.wait_id);
    return buffer_release(&json);
}

static void add_matches(struct matches *matches, const struct scope *scope, const cJSON *answer)
{
    double count = json_number(answer, "count", 0);
    double flaws = scope->flaws + json_number(answer, "flaws", 0);
    if (count < 1 || count > INT32_MAX || (matches->total && flaws > matches->flaws))
        return;
    if (!matches->total || flaws < matches->flaws) {
        matches->count = matches->total = 0;
        matches->flaws = flaws;
        matches->prose = json_bool(answer, "prose");
        matches->inexact = json_bool(answer, "inexact") || scope->flaws > 0;
    }
    /* A match's place in the list is its --nth, so none may follow a gap. */
    const cJSON *listed = matches->count == matches->total ? json_get(answer, "matches") : NULL;
    const cJSON *item;
    cJSON_ArrayForEach (item, listed) {
        struct match match = {.frame = scope->frame,
                              .visible = !scope->hidden && json_bool(item, "visible")};
        snprintf(match.ref, sizeof match.ref, "%s", json_string(item, "ref", ""));
        snprintf(match.label, sizeof match.label, "%s", json_string(item, "label", ""));
        snprintf(match.place, sizeof match.place, "%s%s", json_string(item, "place", ""),
                 scope->nesting ? " in a frame" : "");
        VECTOR_PUSH(matches, match);
    }
    matches->total += (size_t)count;
}

static bool takes_first(struct element_query query)
{
    return query.ref || query.selector || query.purpose == PURPOSE_WAIT;
}

/* Whether a frame whose matches have at least these flaws could change the outcome. */
static bool is_worth_searching(const struct search *search, double flaws)
{
    const struct matches *matches = search->matches;
    bool enough = takes_first(search->query) && search->query.purpose != PURPOSE_COUNT &&
                  matches->total > nth_of(search->query);
    return !matches->total || flaws < matches->flaws || (flaws == matches->flaws && !enough);
}

static void search_frame(const struct search *search, const struct scope *scope);

/* Takes what one document has answered, and goes on into its frames. */
static void take_answer(const struct search *search, const struct scope *scope, const cJSON *answer)
{
    add_matches(search->matches, scope, answer);
    const cJSON *frames = scope->nesting < MAX_NESTING ? json_get(answer, "frames") : NULL;
    const cJSON *frame;
    cJSON_ArrayForEach (frame, frames) {
        struct scope inner = {.within = json_bool(frame, "inScope") ? NULL : scope->within,
                              .flaws = scope->flaws + json_number(frame, "flaws", 0),
                              .hidden = scope->hidden || !json_bool(frame, "visible"),
                              .nesting = scope->nesting + 1};
        if (is_worth_searching(search, inner.flaws) &&
            inspector_enter(page_inspector(search->call->page), &scope->frame,
                            json_string(frame, "ref", ""), search->call->wait, 0, &inner.frame))
            search_frame(search, &inner);
    }
}

/* A frame that does not answer is passed over. */
static void search_frame(const struct search *search, const struct scope *scope)
{
    char *request = request_for(search->query, scope->within);
    cJSON *answer;
    inspector_read(page_inspector(search->call->page), &scope->frame, "find", request,
                   wait_within(search->call->wait, FRAME_PATIENCE_US), &answer, NULL);
    take_answer(search, scope, answer);
    cJSON_Delete(answer);
    free(request);
}

/* Only the document that gave a ref out knows it. */
static void search_frames_for_ref(const struct search *search)
{
    const struct verb_call *call = search->call;
    size_t count;
    struct frame *frames =
        frames_below_top(page_inspector(call->page)->frames, verb_window(call), &count);
    for (size_t i = 0; i < count && !search->matches->total; i++)
        search_frame(search, &(struct scope){.frame = frames[i]});
    free(frames);
}

bool search_run(const struct verb_call *call, struct element_query query, struct matches *matches,
                struct error *err)
{
    struct inspector *inspector = page_inspector(call->page);
    if (!check_query(inspector, query, err))
        return false;
    struct search search = {.call = call, .query = query, .matches = matches};
    struct scope top = {.within = query.within};
    char *request = request_for(query, query.within);
    cJSON *answer;
    bool ok = inspector_read_top(inspector, verb_window(call), &top.frame, "find", request,
                                 call->wait, &answer, err);
    take_answer(&search, &top, answer);
    if (ok && query.ref)
        search_frames_for_ref(&search);
    cJSON_Delete(answer);
    free(request);
    return ok;
}

const struct match *search_choose(const struct matches *matches, struct element_query query)
{
    bool decided = query.nth || takes_first(query) || matches->total == 1;
    size_t index = nth_of(query);
    return decided && !matches->prose && index < matches->count ? &matches->items[index] : NULL;
}

void search_describe(struct element_query query, struct buffer *out)
{
    if (query.selector || query.text)
        buffer_printf(out, "the %s \"%.200s\"%s", query.text ? "text" : "selector",
                      query.text ? query.text : query.selector, query.role ? " with " : "");
    if (query.role)
        buffer_printf(out, "the role %.40s", query.role);
    if (query.within)
        buffer_printf(out, " within \"%.100s\"", query.within);
}

static void list_matches(const struct matches *matches, struct buffer *out)
{
    size_t listed = 0;
    for (; listed < MIN(matches->count, MAX_LISTED) && out->size < MAX_LISTING_BYTES; listed++) {
        const struct match *match = &matches->items[listed];
        buffer_puts(out, "\n  ");
        if (!matches->prose)
            buffer_printf(out, "--nth %zu: ", listed);
        buffer_printf(out, "%s [ref=%s]%s", match->label, match->ref, match->place);
    }
    if (listed < matches->total)
        buffer_printf(out, "\n  … %zu more", matches->total - listed);
}

void search_explain(const struct matches *matches, struct element_query query, struct buffer *out)
{
    size_t total = matches->total;
    if (query.ref) {
        buffer_printf(out,
                      "the ref %s is stale: its element has left the page, or is in another window",
                      bare_ref(query.ref));
    } else if (!total) {
        buffer_printf(out, "nothing %s ",
                      query.text       ? "shows"
                      : query.selector ? "matches"
                                       : "has");
        search_describe(query, out);
    } else if (matches->prose) {
        buffer_puts(out, "no control has ");
        search_describe(query, out);
        buffer_puts(out, "; it is only a fragment of:");
    } else if (nth_of(query) >= total) {
        buffer_printf(out, "there is no --nth %s, which counts from 0: only %zu fit%s ", query.nth,
                      total, total == 1 ? "s" : "");
        search_describe(query, out);
    } else if (search_choose(matches, query)) {
        search_describe(query, out);
        buffer_puts(out,
                    matches->items[nth_of(query)].visible ? " came too late:" : " is not visible:");
    } else {
        buffer_printf(out, "%zu elements fit ", total);
        search_describe(query, out);
        buffer_puts(out, " equally; pick one with --nth, --role, --within or --ref:");
    }
    list_matches(matches, out);
}

void search_free(struct matches *matches)
{
    free(matches->items);
    *matches = (struct matches){0};
}
