/* --browser-expose-network. The page's requests for the hosts that the rules allow are stopped in
 * the browser, made from this machine, and answered over the connection. So nothing listens for the
 * browser's host, and only our own targets get through. */
#pragma once

#include "capture/app/app.h"
#include "capture/cdp/targets.h"
#include "capture/net/host_rules.h"
#include "capture/page/interceptor.h"
#include "capture/page/log_queue.h"

struct tunnel;

/* Before targets_start. The arguments outlive the tunnel. */
struct tunnel *tunnel_new(struct cdp *cdp, struct interceptor *interceptor,
                          const struct host_rules *rules, const struct app *app,
                          bool any_certificate, struct log_queue *log_queue, struct error *err);

/* After the interceptor. Accepts NULL. */
void tunnel_free(struct tunnel *tunnel);
