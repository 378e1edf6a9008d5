/* A profile as a flame graph: callers above their callees, widths in proportion to time. Idle time
 * is left out. */
#pragma once

#include "trace/cpu_profile.h"

/* Appends an SVG document. It is a picture anywhere, and in a browser it zooms and searches. */
void flame_write_svg(const struct cpu_profile *profile, const char *title, struct buffer *out);

/* Appends the node's line of collapsed stacks, "outer;inner MICROSECONDS", if it has self time. */
void flame_write_folded(const struct cpu_profile *profile, uint32_t node, struct buffer *out);
