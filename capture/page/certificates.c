#include "capture/page/certificates.h"

#include "capture/cdp/targets.h"
#include "capture/net/endpoint.h"
#include "capture/net/host_rules.h"
#include "util/text.h"

struct certificates {
    struct cdp *cdp;
    const struct page_options *options;
    struct log_queue *log_queue;
    bool hinted;
};

static void on_target(void *context, const struct cdp_event *event)
{
    const struct page_options *options = ((const struct certificates *)context)->options;
    const char *type = json_string(event->params, "type", "");
    if (!text_equals(type, "page") && !text_equals(type, "iframe"))
        return;
    /* What an attached tab accepts is its user's choice. */
    if (options->ignore_https_errors) {
        cdp_send(&event->session, "Security.setIgnoreCertificateErrors", "{ignore:true}");
    } else if (options->browser_ws_endpoint && !options->attach) {
        cdp_send(&event->session, "Security.enable", "{}");
        cdp_send(&event->session, "Security.setOverrideCertificateErrors", "{override:true}");
    }
}

static void on_bad_certificate(void *context, const struct cdp_event *event)
{
    (void)context;
    struct endpoint server = {0};
    bool accepted = endpoint_parse(&server, json_string(event->params, "requestURL", ""), NULL) &&
                    host_is_loopback(server.host);
    cdp_send(&event->session, "Security.handleCertificateError", "{eventId:%f,action:%s}",
             json_number(event->params, "eventId", 0), accepted ? "continue" : "cancel");
    endpoint_free(&server);
}

/* A document that does not open has the hint in its error. */
static void on_request_failed(void *context, const struct cdp_event *event)
{
    struct certificates *certificates = context;
    if (certificates->hinted || text_equals(json_string(event->params, "type", ""), "Document") ||
        !text_starts_with(json_string(event->params, "errorText", ""), CERTIFICATE_ERROR))
        return;
    certificates->hinted = true;
    log_queue_write(certificates->log_queue, LINE_NOTE, "a request failed: " CERTIFICATE_HINT);
}

struct certificates *certificates_new(struct cdp *cdp, const struct page_options *options,
                                      struct log_queue *log_queue)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target},
        {"Security.certificateError", on_bad_certificate},
        {"Network.loadingFailed", on_request_failed},
        {0},
    };
    struct certificates *certificates = xalloc(sizeof *certificates);
    *certificates = (struct certificates){.cdp = cdp, .options = options, .log_queue = log_queue};
    cdp_listen(cdp, NULL, handlers, certificates);
    return certificates;
}

void certificates_free(struct certificates *certificates)
{
    if (!certificates)
        return;
    cdp_unlisten(certificates->cdp, certificates);
    free(certificates);
}
