/* Follows each request of a page through the protocol's Network events, for listeners that need
 * only its outline. Each hop of a redirect is a request. Left out are data: URLs, the icon that the
 * browser asks for by itself, and our own modules.
 *
 * Every event has `requestId`, `url`, `method` and `resource`, and what is known so far of
 * `status`, `mocked` (by what), `failure` and `sizeBytes`. A request of a document that has gone
 * never ends. */
#pragma once

#include "capture/cdp/cdp.h"

#define REQUEST_BEGAN "tabcap.requestBegan"
#define REQUEST_ANSWERED "tabcap.requestAnswered"
#define REQUEST_ENDED "tabcap.requestEnded"

struct requests;

/* Before targets_start. */
struct requests *requests_new(struct cdp *cdp);

/* Accepts NULL. */
void requests_free(struct requests *requests);
