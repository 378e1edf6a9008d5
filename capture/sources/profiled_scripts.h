/* The scripts that a profile or a trace mentions, and their source maps. Start one as {0}. One
 * thread at a time. */
#pragma once

#include "capture/sources/live_maps.h"
#include "util/intern.h"

struct profiled_scripts {
    struct intern urls;
};

/* Notes the `url` members in a piece of the browser's JSON, which a NUL follows. */
void profiled_scripts_scan(struct profiled_scripts *scripts, const char *json);

/* Returns the maps that can still be had, which the caller frees. */
struct script_maps *profiled_scripts_maps(struct profiled_scripts *scripts,
                                          const struct page *page);

void profiled_scripts_free(struct profiled_scripts *scripts);
