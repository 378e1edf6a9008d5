/* A few lines for each finding in a trace: what happened, and what to do about it. */
#include <math.h>
#include <string.h>

#include "cli/trace_causes.h"
#include "util/url.h"

#define MOST_EXAMPLES 3
#define MOST_SHIFTS 4
#define LONGEST_NAME 80
/* Below these, advice would send people after nothing. */
#define NOTABLE_US 50000
#define NOTABLE_SHIFT 0.001

/* An element is named with all its classes, of which Tailwind gives it dozens. */
static void append_name(struct buffer *out, const char *name)
{
    size_t kept = text_cut(name, strlen(name), LONGEST_NAME);
    buffer_printf(out, "%.*s%s", (int)kept, name, name[kept] ? "…" : "");
}

/* Without the origin, if that is the page's own. */
static void append_url(struct buffer *out, const struct trace_summary *summary, const char *url)
{
    char *origin = summary->url ? url_origin(summary->url) : NULL;
    if (origin && text_starts_with(url, origin) && url[strlen(origin)] == '/')
        url += strlen(origin);
    append_name(out, url);
    free(origin);
}

static void advise_on_lcp(struct buffer *out, const struct trace_summary *summary)
{
    const struct lcp_causes *lcp = &summary->lcp;
    if (isnan(lcp->ttfb_us))
        return;
    buffer_printf(out, "- The largest paint is %s", lcp->url ? "the image " : "");
    if (lcp->url)
        append_url(out, summary, lcp->url);
    else
        append_name(out, summary->lcp_element ? summary->lcp_element : "text");
    buffer_printf(out, ": %s to the first byte, ", report_ms(lcp->ttfb_us).text);
    if (lcp->has_request)
        buffer_printf(out, "%s until it was requested, %s loading, ",
                      report_ms(lcp->load_delay_us).text, report_ms(lcp->load_us).text);
    buffer_printf(out, "%s to render.\n", report_ms(lcp->render_delay_us).text);
    if (lcp->lazy)
        buffer_puts(out, "    It loads lazily: remove its loading=\"lazy\".\n");
    if (lcp->has_request && !lcp->discoverable)
        buffer_puts(
            out,
            "    The HTML does not name it, so it was found late: put it there, or preload it.\n");
    if (lcp->has_request && !lcp->priority_hinted)
        buffer_puts(out, "    Give it fetchpriority=\"high\".\n");
}

static void advise_on_render_blocking(struct buffer *out, const struct trace_summary *summary)
{
    const struct timed_requests *blocking = &summary->render_blocking;
    if (!blocking->count)
        return;
    buffer_puts(out, "- The first paint waited for ");
    for (size_t i = 0; i < blocking->count && i < MOST_EXAMPLES; i++) {
        buffer_puts(out, i ? ", " : "");
        append_url(out, summary, blocking->items[i].url);
        buffer_printf(out, " (%s)", report_ms(blocking->items[i].duration_us).text);
    }
    if (blocking->count > MOST_EXAMPLES)
        buffer_printf(out, " and %zu more", blocking->count - MOST_EXAMPLES);
    buffer_puts(out, ".\n");
    if (blocking->items[0].duration_us >= NOTABLE_US)
        buffer_puts(out, "    Inline what the first view needs, and defer the rest.\n");
}

static void advise_on_chain(struct buffer *out, const struct trace_summary *summary)
{
    const struct timed_requests *chain = &summary->request_chain;
    if (chain->count < 3)
        return;
    buffer_printf(out, "- %zu requests waited on each other for %s: ", chain->count,
                  report_ms(summary->request_chain_us).text);
    for (size_t i = 0; i < chain->count; i++) {
        buffer_puts(out, i ? " → " : "");
        append_url(out, summary, chain->items[i].url);
    }
    buffer_puts(out, "\n    Preload the later ones, or merge them into the earlier.\n");
}

static void advise_on_shift(struct buffer *out, const struct trace_summary *summary,
                            const struct layout_shift *shift, bool *advised)
{
    static const char *const remedies[SHIFT_CAUSE_COUNT] = {
        [SHIFT_BY_FONT] = "Preload the font, and match its fallback's size with size-adjust.",
        [SHIFT_BY_FRAME] = "Reserve the frame's space before it is inserted.",
        [SHIFT_BY_IMAGE] = "Give the image a width and a height.",
    };
    buffer_puts(out, "- ");
    append_name(out, shift->element ? shift->element : "The layout");
    buffer_printf(out, " shifted by %.3f at %s", shift->score,
                  report_ms(shift->start_us - summary->start_us).text);
    enum shift_cause cause = 0;
    while (cause < SHIFT_CAUSE_COUNT && !shift->cause_urls[cause])
        cause++;
    if (cause == SHIFT_CAUSE_COUNT) {
        buffer_puts(out, ", with no image, font or frame to blame.\n");
        return;
    }
    buffer_printf(out, ", for the %s%s", shift_cause_name(cause),
                  *shift->cause_urls[cause] ? " " : "");
    append_url(out, summary, shift->cause_urls[cause]);
    buffer_puts(out, ".\n");
    if (!advised[cause])
        buffer_printf(out, "    %s\n", remedies[cause]);
    advised[cause] = true;
}

static void advise_on_interaction(struct buffer *out, const struct interaction *worst)
{
    if (!worst->type || worst->duration_us < NOTABLE_US)
        return;
    buffer_printf(out, "- The worst interaction, a %s%s", worst->type, worst->target ? " on " : "");
    append_name(out, worst->target ? worst->target : "");
    buffer_printf(out, ", took %s.\n", report_ms(worst->duration_us).text);
    for (size_t i = 0; i < worst->functions.count && i < MOST_EXAMPLES; i++) {
        const struct interaction_function *function = &worst->functions.items[i];
        if (function->own_us < worst->duration_us / 20)
            break;
        buffer_printf(out, "    %s in ", report_ms(function->own_us).text);
        original_frame_label(out, &function->frame);
        buffer_putc(out, '\n');
    }
    if (worst->processing_us >= fmax(worst->input_delay_us, worst->presentation_us))
        buffer_puts(
            out, "    Most went to its handlers: paint a response first, and do the work later.\n");
    else if (worst->input_delay_us >= worst->presentation_us)
        buffer_puts(out,
                    "    Most went to waiting for other work: split the long task before it.\n");
    else
        buffer_puts(out,
                    "    Most went to rendering its result: change less of the page at once.\n");
}

void trace_advice_print(const struct trace_summary *summary)
{
    struct buffer out = {0};
    advise_on_lcp(&out, summary);
    advise_on_render_blocking(&out, summary);
    advise_on_chain(&out, summary);
    bool advised[SHIFT_CAUSE_COUNT] = {0};
    for (size_t i = 0; i < summary->layout_shifts.count && i < MOST_SHIFTS; i++) {
        if (summary->layout_shifts.items[i].score >= NOTABLE_SHIFT)
            advise_on_shift(&out, summary, &summary->layout_shifts.items[i], advised);
    }
    advise_on_interaction(&out, &summary->worst_interaction);
    if (out.size)
        print_text("\nCauses\n%s", out.data);
    buffer_free(&out);
}
