/* The requests and navigations that the virtual clock waits for. Any thread. */
#pragma once

#include "capture/cdp/cdp.h"

struct loads;

struct loads *loads_new(struct cdp *cdp);

/* One that has ended counts until loads_await has seen that. */
bool loads_are_under_way(struct loads *loads);

/* Waits until none is under way. Returns whether any was. */
bool loads_await(struct loads *loads, struct wait wait);

/* Gives up on those that are under way, and on any later request for the same address, as a long
 * poll makes. Returns an array with a phrase for each, which the caller deletes. */
cJSON *loads_abandon(struct loads *loads);

/* Accepts NULL. */
void loads_free(struct loads *loads);
