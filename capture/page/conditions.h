/* Has a page's windows, frames and workers emulate the conditions in its options: the device, the
 * speed of the CPU and the network, preferences, place and permissions. Any thread. */
#pragma once

#include "capture/cdp/browser.h"
#include "capture/cdp/targets.h"
#include "capture/options.h"

/* Each target's listeners get this when the windows are about to change size, with `width` and
 * `height`. */
#define VIEWPORT_CHANGED "tabcap.viewportChanged"

/* And this after a change, with the options that were given. */
#define CONDITIONS_CHANGED "tabcap.conditionsChanged"

struct conditions;

/* Before targets_start. It changes the conditions in `options`, whose strings then last as long as
 * it does. The arguments outlive it. */
struct conditions *conditions_new(struct browser *browser, struct targets *targets,
                                  const struct target_scope *scope, struct page_options *options);

/* After targets_start. Fails for what only the browser can judge, such as a time zone. */
bool conditions_start(struct conditions *conditions, struct wait wait, struct error *err);

/* --network offline begins only now, since a new profile has nothing to show without a network. */
void conditions_page_loaded(struct conditions *conditions, struct wait wait);

/* Takes on the options that `changes` was given; with `reset`, on top of those that the page was
 * opened with. After a failure the conditions are as they were. */
bool conditions_change(struct conditions *conditions, const struct option_values *changes,
                       bool reset, struct wait wait, struct error *err);

/* A copy of the options as they are now. */
struct page_options conditions_current(struct conditions *conditions);

/* The same as conditions_value gives them. The caller deletes the result. */
cJSON *conditions_describe(struct conditions *conditions);

/* Accepts NULL. */
void conditions_free(struct conditions *conditions);
