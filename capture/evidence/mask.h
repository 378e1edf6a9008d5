/* --mask: covers elements in all that the page paints. */
#pragma once

#include "capture/page/injection.h"

/* injection_stop lifts the cover. A bad selector is an ERROR_USAGE. */
struct injection *mask_start(struct page *page, const struct string_list *selectors,
                             struct wait wait, struct error *err);

/* Returns once a new cover shows: a page that is open already has to paint again, and so has each
 * frame in another process. */
void mask_await_paint(const struct page *page);
