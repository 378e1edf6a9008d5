/* A heap_namer that reads the scripts and source maps of a live page. It asks for nothing until it
 * is first used. One thread at a time. */
#pragma once

#include "capture/page/page.h"
#include "heap/namer.h"

/* For the heap that `session` runs in. */
struct heap_namer leak_names_new(const struct page *page, const struct cdp_session *session);

void leak_names_free(struct heap_namer *namer);
