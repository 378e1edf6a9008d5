#include "cli/trace_causes.h"

#include <math.h>

#include "util/json_write.h"

static double since_start_ms(const struct trace_summary *summary, double at_us)
{
    return (at_us - summary->start_us) / 1000;
}

static void write_lcp(struct buffer *json, const struct trace_summary *summary)
{
    const struct lcp_causes *lcp = &summary->lcp;
    if (isnan(summary->lcp_us)) {
        json_write(json, ",lcp:null");
        return;
    }
    json_write(
        json, ",lcp:{url:%s,element:%s,ttfbMs:%.3f,loadDelayMs:%.3f,loadMs:%.3f,renderDelayMs:%.3f",
        lcp->url, summary->lcp_element, lcp->ttfb_us / 1000, lcp->load_delay_us / 1000,
        lcp->load_us / 1000, lcp->render_delay_us / 1000);
    if (lcp->has_request)
        json_write(json, ",lazy:%i,discoverable:%i,priorityHinted:%i}", lcp->lazy,
                   lcp->discoverable, lcp->priority_hinted);
    else
        json_write(json, ",lazy:null,discoverable:null,priorityHinted:null}");
}

static void write_requests(struct buffer *json, const struct trace_summary *summary,
                           const struct timed_request *requests, size_t count)
{
    json_write(json, "[");
    for (size_t i = 0; i < count; i++) {
        json_write_separator(json);
        json_write(json, "{url:%s,startMs:%.3f,durationMs:%.3f}", requests[i].url,
                   since_start_ms(summary, requests[i].start_us), requests[i].duration_us / 1000);
    }
    json_write(json, "]");
}

static void write_chain(struct buffer *json, const struct trace_summary *summary)
{
    if (!summary->request_chain.count) {
        json_write(json, ",longestRequestChain:null");
        return;
    }
    json_write(json,
               ",longestRequestChain:{durationMs:%.3f,requests:", summary->request_chain_us / 1000);
    write_requests(json, summary, summary->request_chain.items, summary->request_chain.count);
    json_write(json, "}");
}

static void write_shift(struct buffer *json, const struct trace_summary *summary,
                        const struct layout_shift *shift)
{
    struct buffer sentence = {0};
    json_write_separator(json);
    json_write(json, "{startMs:%.3f,score:%f,element:%s,causes:[",
               since_start_ms(summary, shift->start_us), shift->score, shift->element);
    for (enum shift_cause cause = 0; cause < SHIFT_CAUSE_COUNT; cause++) {
        const char *url = shift->cause_urls[cause];
        if (!url)
            continue;
        json_write_separator(json);
        json_write(json, "{kind:%s,url:%s}", shift_cause_name(cause), *url ? url : NULL);
        buffer_printf(&sentence, "%s%s%s%s", sentence.size ? ", or " : "", shift_cause_name(cause),
                      *url ? " " : "", url);
    }
    json_write(json, "],cause:%s}", sentence.data);
    buffer_free(&sentence);
}

static void write_interaction(struct buffer *json, const struct report *report,
                              const struct trace_summary *summary)
{
    const struct interaction *worst = &summary->worst_interaction;
    if (!worst->type) {
        json_write(json, ",worstInteraction:null");
        return;
    }
    json_write(json,
               ",worstInteraction:{type:%s,target:%s,startMs:%.3f,inputDelayMs:%.3f,processingMs:%."
               "3f,presentationMs:%.3f,functions:[",
               worst->type, worst->target, since_start_ms(summary, worst->start_us),
               worst->input_delay_us / 1000, worst->processing_us / 1000,
               worst->presentation_us / 1000);
    for (size_t i = 0; i < report_rows(report, worst->functions.count); i++) {
        const struct interaction_function *function = &worst->functions.items[i];
        json_write_separator(json);
        json_write(json, "{");
        report_write_frame(json, "name", &function->frame);
        json_write(json, ",thread:%s,functionMs:%.3f,totalMs:%.3f}", function->thread,
                   function->own_us / 1000, function->total_us / 1000);
    }
    json_write(json, "]}");
}

void trace_causes_write(struct buffer *json, const struct report *report,
                        const struct trace_summary *summary)
{
    write_lcp(json, summary);
    json_write(json, ",renderBlockingCount:%zu,renderBlocking:", summary->render_blocking.count);
    write_requests(json, summary, summary->render_blocking.items,
                   report_rows(report, summary->render_blocking.count));
    write_chain(json, summary);
    json_write(json, ",layoutShiftCount:%zu,layoutShifts:[", summary->layout_shifts.count);
    for (size_t i = 0; i < report_rows(report, summary->layout_shifts.count); i++)
        write_shift(json, summary, &summary->layout_shifts.items[i]);
    json_write(json, "]");
    write_interaction(json, report, summary);
}
