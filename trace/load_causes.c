/* Why a page was late to paint: the parts of its LCP, the requests that blocked rendering, and the
 * longest chain of requests. The rules are those of DevTools' insights. */
#include <math.h>

#include "trace/analyses.h"
#include "trace/sort.h"
#include "util/text.h"

/* The requests that began during one load, by time. */
struct load_requests {
    const struct trace_file *trace;
    const struct load *load;
    const struct request *items;
    size_t count;
    const struct request *document; /* may be NULL */
};

static int compare_requests(const void *left, const void *right)
{
    const struct request *a = left, *b = right;
    int order = COMPARE(request_start_us(a), request_start_us(b));
    return order ? order : COMPARE(a->id, b->id);
}

static void keep_sent_requests(struct trace_file *trace)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->requests.count; i++) {
        if (trace->requests.items[i].url)
            trace->requests.items[kept++] = trace->requests.items[i];
    }
    trace->requests.count = kept;
    VECTOR_SORT(&trace->requests, compare_requests);
}

static struct load_requests requests_of(const struct trace_file *trace, const struct load *load)
{
    struct load_requests requests = {trace, load};
    for (size_t i = 0; i < trace->requests.count; i++) {
        const struct request *request = &trace->requests.items[i];
        if (request->id == load->navigation->id)
            requests.document = request;
        if (request_start_us(request) < load->navigation->at_us ||
            request_start_us(request) >= load->end_us)
            continue;
        requests.items = requests.items ? requests.items : request;
        requests.count++;
    }
    return requests;
}

static bool is(const struct load_requests *requests, uint32_t string, const char *text)
{
    return text_equals(trace_file_string(requests->trace, string), text);
}

static double last_byte_us(const struct request *request)
{
    return request->last_byte_us > 0 ? request->last_byte_us : request_end_us(request);
}

static struct timed_request timed(const struct load_requests *requests,
                                  const struct request *request)
{
    return (struct timed_request){trace_file_string(requests->trace, request->url),
                                  request_start_us(request),
                                  request_end_us(request) - request_start_us(request)};
}

/* The largest paint */

static const struct image_event *find_largest_image(const struct load_requests *requests)
{
    struct dom_node node = requests->load->largest->node;
    const struct image_events *images = &requests->trace->largest_images;
    const struct image_event *found = NULL;
    for (size_t i = 0; node.id && i < images->count; i++) {
        const struct image_event *image = &images->items[i];
        if (image->node.pid == node.pid && image->node.id == node.id &&
            (!found || image->at_us >= found->at_us))
            found = image;
    }
    return found;
}

static const struct request *find_image_request(const struct load_requests *requests,
                                                const struct image_event *image)
{
    for (size_t i = 0; i < requests->count && request_start_us(&requests->items[i]) < image->at_us;
         i++) {
        if (requests->items[i].url == image->url || requests->items[i].first_url == image->url)
            return &requests->items[i];
    }
    return NULL;
}

static double first_byte_us(const struct load_requests *requests)
{
    const struct request *document = requests->document;
    if (document && text_starts_with(trace_file_string(requests->trace, document->url), "file:"))
        return request_start_us(document);
    return document && document->first_byte_us > 0 ? document->first_byte_us : NAN;
}

static void explain_largest_paint(const struct load_requests *requests, struct lcp_causes *lcp)
{
    const struct paint *paint = requests->load->largest;
    const struct image_event *image = find_largest_image(requests);
    const struct request *request = image ? find_image_request(requests, image) : NULL;
    double byte_us = first_byte_us(requests);
    lcp->ttfb_us = byte_us - requests->load->navigation->at_us;
    lcp->render_delay_us = paint->at_us - (request ? last_byte_us(request) : byte_us);
    if (image)
        lcp->url = trace_file_text(requests->trace, request ? request->url : image->url);
    if (!request)
        return;
    lcp->has_request = true;
    lcp->load_delay_us = request_start_us(request) - byte_us;
    lcp->load_us = last_byte_us(request) - request_start_us(request);
    lcp->lazy = paint->lazy && !request->is_preload;
    lcp->discoverable = request->is_preload || (request->from_parser && requests->document &&
                                                request->initiator_url == requests->document->url);
    lcp->priority_hinted = request->has_high_priority_hint;
}

/* Requests that block rendering */

static bool is_marked_blocking(const struct load_requests *requests, const struct request *request)
{
    return request->blocking && !is(requests, request->blocking, "non_blocking") &&
           !is(requests, request->blocking, "dynamically_injected_non_blocking") &&
           !is(requests, request->blocking, "potentially_blocking");
}

static bool delayed_first_paint(const struct load_requests *requests, const struct request *request)
{
    if (request->frame != requests->load->navigation->frame ||
        !is_marked_blocking(requests, request) ||
        last_byte_us(request) > requests->load->first->at_us)
        return false;
    /* One in the body blocks only what follows it, and has a high priority if that is most. */
    return !is(requests, request->blocking, "in_body_parser_blocking") ||
           request->priority == PRIORITY_VERY_HIGH ||
           (request->priority == PRIORITY_HIGH && is(requests, request->type, "Script"));
}

static int compare_durations(const void *left, const void *right)
{
    const struct timed_request *a = left, *b = right;
    return a->duration_us != b->duration_us ? COMPARE(b->duration_us, a->duration_us)
                                            : COMPARE(a->start_us, b->start_us);
}

static void find_render_blocking(const struct load_requests *requests, struct timed_requests *found)
{
    for (size_t i = 0; i < requests->count; i++) {
        if (delayed_first_paint(requests, &requests->items[i]))
            VECTOR_PUSH(found, timed(requests, &requests->items[i]));
    }
    VECTOR_SORT(found, compare_durations);
}

/* The longest chain */

/* Whether the page needs it in order to show itself, and learned of it from another file. */
static bool is_critical(const struct load_requests *requests, const struct request *request)
{
    static const char *const lesser_types[] = {"Image", "XHR", "Fetch", "EventSource", "Document"};
    for (size_t i = 0; i < COUNT_OF(lesser_types); i++) {
        if (is(requests, request->type, lesser_types[i]))
            return false;
    }
    return !request->is_preload && !request->is_image && request->initiator_url &&
           requests->trace->threads.items[request->thread].is_renderer_main &&
           (request->priority >= PRIORITY_MEDIUM || is_marked_blocking(requests, request));
}

/* For each request, the one that it waited on; NULL if it is in no chain of critical requests. */
static const struct request **link_requests(const struct load_requests *requests)
{
    const struct request **parents = xalloc(requests->count * sizeof *parents);
    const struct request **by_url =
        xalloc(intern_count(&requests->trace->strings) * sizeof *by_url);
    for (size_t i = 0; i < requests->count; i++) {
        const struct request *request = &requests->items[i];
        const struct request *parent =
            by_url[request->initiator_url] ? by_url[request->initiator_url] : requests->document;
        if (is_critical(requests, request) &&
            (parent == requests->document || parents[parent - requests->items]))
            parents[i] = parent;
        by_url[request->url] = request;
    }
    free(by_url);
    return parents;
}

static int compare_starts(const void *left, const void *right)
{
    const struct timed_request *a = left, *b = right;
    return COMPARE(a->start_us, b->start_us);
}

static void find_longest_chain(const struct load_requests *requests, struct trace_summary *summary)
{
    struct timed_requests *chain = &summary->request_chain;
    const struct request **parents = link_requests(requests);
    const struct request *last = requests->document;
    for (size_t i = 0; i < requests->count; i++) {
        if (parents[i] && &requests->items[i] != requests->document &&
            request_end_us(&requests->items[i]) > request_end_us(last))
            last = &requests->items[i];
    }
    summary->request_chain_us = request_end_us(last) - request_start_us(requests->document);
    for (; last != requests->document; last = parents[last - requests->items])
        VECTOR_PUSH(chain, timed(requests, last));
    VECTOR_PUSH(chain, timed(requests, requests->document));
    VECTOR_SORT(chain, compare_starts);
    free(parents);
}

void summarize_load_causes(struct trace_summary *summary, struct trace_file *trace,
                           const struct load *load)
{
    keep_sent_requests(trace);
    summary->lcp = (struct lcp_causes){
        .ttfb_us = NAN, .load_delay_us = NAN, .load_us = NAN, .render_delay_us = NAN};
    if (!load->navigation)
        return;
    struct load_requests requests = requests_of(trace, load);
    if (load->largest)
        explain_largest_paint(&requests, &summary->lcp);
    if (load->first)
        find_render_blocking(&requests, &summary->render_blocking);
    if (requests.document)
        find_longest_chain(&requests, summary);
}
