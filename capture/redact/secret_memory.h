/* The secrets that a page has shown since it opened, for all its later bundles. Each holder frees
 * it, and the last one does so for good. Any thread. */
#pragma once

#include "capture/redact/finder.h"

struct secret_memory;

struct secret_memory *secret_memory_new(void);

/* Returns `memory`, with one more holder. */
struct secret_memory *secret_memory_hold(struct secret_memory *memory);

void secret_memory_learn(struct secret_memory *memory, const char *text, struct place place);

/* Notes what a secret field holds now, which may be half typed. `field` tells fields apart. */
void secret_memory_enter(struct secret_memory *memory, double field, const char *name,
                         const char *value);

/* Adds `secrets` to the memory, and then makes them a copy of all that it has. */
void secret_memory_exchange(struct secret_memory *memory, struct secrets *secrets);

/* For a reading of the page. Returns a copy of `text`, for the caller to free, with READING_MASK
 * for what was entered in secret fields or given in options. What could be there by chance stays,
 * so that an app can still be driven by someone whose password is "admin". */
char *secret_memory_mask_entered(struct secret_memory *memory, const char *text);

/* Accepts NULL. */
void secret_memory_free(struct secret_memory *memory);
