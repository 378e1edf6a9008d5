/* The scripts that every document or worker of a page gets before any code of its own. */
#pragma once

#include "capture/cdp/cdp.h"
#include "capture/options.h"

/* For a target of `type` that has just been attached. Does not wait. */
void page_scripts_add(const struct cdp_session *session, const char *type,
                      const struct page_options *options);
