/* Keeps a piece of our JavaScript at work in every window and frame of a page: in the documents
 * that are there, and in each new one before any code of its own. One thread at a time.
 *
 * The source defines globalThis[Symbol.for(name)] as a function, which is called with the
 * injection's id and settings, and at the end with the id alone. The id is also the name of a
 * binding, through which the source can report. */
#pragma once

#include "capture/page/page.h"

struct injection;

/* `name` is such as "tabcap.mask"; `settings` is JSON. */
struct injection *injection_new(const char *name, const char *source, const char *settings);

/* The same for a source that imports from the readers' secret_fields.js. It runs once in a
 * document, in a scope that it shares with those modules. */
struct injection *injection_new_with_fields(const char *name, const char *source,
                                            const char *settings);

const char *injection_id(const struct injection *injection);

/* Does not wait. Commands that are sent afterwards find it done. */
void injection_start(struct injection *injection, struct page *page);

/* Waits until every frame has removed the injected script, but not for one that is stuck. */
void injection_stop(struct injection *injection);

/* Accepts NULL. */
void injection_free(struct injection *injection);
