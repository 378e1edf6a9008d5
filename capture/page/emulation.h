/* The protocol's commands for a set of conditions. Any thread, and handlers. */
#pragma once

#include "capture/cdp/cdp.h"
#include "capture/options.h"

struct emulation {
    struct page_options options;
    const char *product; /* the browser's name and version */
};

/* Sends a target of that type the commands in which `after` differs from `before`, which is NULL
 * for a target that has had none. Says whether there were any. */
bool emulation_send(const struct emulation *after, const struct emulation *before,
                    const struct cdp_session *session, const char *type);

/* Throttles one target's network, and waits for the browser's verdict. Not for handlers. */
bool emulation_try_network(enum network_profile network, const struct cdp_session *session,
                           struct wait wait, struct error *err);
