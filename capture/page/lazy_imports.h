/* The code that a page imports as it starts, which the load event does not wait for. An app with
 * lazy routes is blank until that has arrived. */
#pragma once

#include "capture/cdp/cdp.h"

struct lazy_imports;

/* Before the window navigates. */
struct lazy_imports *lazy_imports_new(const struct cdp_session *window);

/* After the load event. Returns once the document has done what it had queued, and no script or
 * style sheet of its own origin is on its way; or with false, if that takes too long. */
bool lazy_imports_await(struct lazy_imports *imports, struct wait wait);

void lazy_imports_free(struct lazy_imports *imports);
