/* Fetches source maps from a live page. They die with its server, so artifacts keep copies. */
#pragma once

#include "capture/engine/page.h"
#include "trace/script_maps.h"

typedef bool script_filter(void *context, const struct script *script);

/* Returns the maps of the scripts that `wanted` picks, in one window or frame. `wanted` runs on the
 * I/O thread. A map that cannot be had in time is left out, so this cannot fail. */
struct script_maps *live_maps_collect(const struct page *page, const struct target *target,
                                      script_filter *wanted, void *context, struct wait wait);
