/* Keeps a piece of our JavaScript at work in every window and frame of a page: in the documents
 * that are there, and in each new one before any code of its own. One thread at a time.
 *
 * The source defines globalThis[Symbol.for(name)] as a function, which is called with the
 * injection's id and settings, and at the end with the id alone. The id is also the name of a
 * binding, through which the source can report. */
#pragma once

#include "capture/engine/page.h"

struct injection;

/* `name` and `source` are borrowed; `settings` is JSON. */
struct injection *injection_new(const char *name, const char *source, const char *settings);

const char *injection_id(const struct injection *injection);

/* Does not wait. Commands that are sent afterwards find it done. */
void injection_start(struct injection *injection, struct page *page);

/* Waits for the documents to take their leave, but not for one that is stuck. */
void injection_stop(struct injection *injection);

/* Accepts NULL. */
void injection_free(struct injection *injection);
