/* --replay-har: answers a page's requests and streams from a HAR, and lets none go out. */
#pragma once

#include "capture/options.h"
#include "capture/page/interceptor.h"
#include "capture/page/logs.h"

/* Listeners get this for a request that the HAR cannot answer, with its `method`, `url` and
 * `resource`, which is "Stream" for a WebSocket or an EventSource. */
#define HAR_LACKS_REQUEST "tabcap.harLacksRequest"

struct har_replay;

/* Needs no browser, so that a mistake is found early. `options` outlive it. */
struct har_replay *har_replay_open(const struct page_options *options, struct error *err);

/* Whether the app's own files come from its server, and only the rest from the HAR. */
bool har_replay_has_app(const struct har_replay *replay);

/* The URL of the HAR's first page, or NULL. */
const char *har_replay_first_page(const struct har_replay *replay);

/* Before targets_start. `app_url` counts only with har_replay_has_app. */
void har_replay_start(struct har_replay *replay, struct cdp *cdp, struct interceptor *interceptor,
                      struct logs *logs, const char *app_url);

/* After the interceptor is freed, and before the connection is. Accepts NULL. */
void har_replay_close(struct har_replay *replay);
