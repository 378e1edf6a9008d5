/* A page's routes: requests that are answered, failed or held back instead of just sent. Of those
 * that are for a request, the newest has it. Any thread. */
#pragma once

#include "capture/cdp/targets.h"
#include "capture/page/route.h"

struct routes;

/* Reads --routes, unless `path` is NULL. Needs no browser, so that a mistake is found early. */
struct routes *routes_open(const char *path, struct error *err);

/* Before targets_start. */
void routes_start(struct routes *routes, struct interceptor *interceptor, struct targets *targets);

/* Returns once the route is in effect. */
bool routes_add_take(struct routes *routes, struct route *route, struct wait wait,
                     struct error *err);

/* Removes the routes that were given this glob, or all for NULL. Returns how many. */
size_t routes_remove(struct routes *routes, const char *url);

/* Appends a line for each, oldest first, and returns the same as an array. */
cJSON *routes_describe(struct routes *routes, struct buffer *text);

/* After the interceptor is freed, and before the connection is. Accepts NULL. */
void routes_close(struct routes *routes);
