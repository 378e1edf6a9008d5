/* Puts a route into words: "Window.leakedRecords → Array[3] → LeakedRecord.element → Detached
 * <div>". The time that it takes does not grow with the route's length. */
#pragma once

#include "heap/routes.h"

/* Appends the route to a node that has been reached. */
void path_write(struct buffer *out, const struct routes *routes, uint32_t node);

/* Appends the route to `from`, and then its `edge`. */
void path_write_through(struct buffer *out, const struct routes *routes, uint32_t from,
                        uint32_t edge);
