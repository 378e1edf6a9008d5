/* Which HTTPS certificates a page accepts beside the trusted ones: any on loopback, where
 * development servers sign their own, and with --ignore-https-errors any at all. A browser that we
 * start does both by its flags; this does the same for our windows in another. */
#pragma once

#include "capture/cdp/cdp.h"
#include "capture/options.h"
#include "capture/page/log_queue.h"

#define CERTIFICATE_ERROR "net::ERR_CERT_"
#define CERTIFICATE_HINT "--ignore-https-errors accepts a certificate that is not trusted"

struct certificates;

/* Before targets_start. The arguments outlive the result. */
struct certificates *certificates_new(struct cdp *cdp, const struct page_options *options,
                                      struct log_queue *log_queue);

/* Accepts NULL. */
void certificates_free(struct certificates *certificates);
