/* A realm is a document or a worker: whatever has timers and a Math.random of its own. This puts
 * the page-side clock into each before any code of the page's, and calls it there. One thread at a
 * time. */
#pragma once

#include "capture/clock/step.h"
#include "capture/options.h"

struct realms;

struct realms *realms_new(struct cdp *cdp, const struct page_options *options);

/* Says at what time on the page's clock a realm that begins from now on does so. */
void realms_set_time(struct realms *realms, double now_ms, struct wait wait);

size_t realms_count(struct realms *realms);

/* Calls a method of step.js in all realms at once, with a JSON array of arguments. Returns an array
 * of their answers, which the caller deletes. One that has gone gives an empty one. */
cJSON *realms_call(struct realms *realms, const char *method, const char *arguments,
                   struct wait wait);

/* Accepts NULL. */
void realms_free(struct realms *realms);
