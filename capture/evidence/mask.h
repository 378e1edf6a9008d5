/* --mask: covers elements in all that the page paints. */
#pragma once

#include "capture/evidence/injection.h"

/* Returns once the cover shows; injection_stop lifts it. A bad selector is an ERROR_USAGE. */
struct injection *mask_start(struct page *page, const struct string_list *selectors,
                             struct wait wait, struct error *err);
