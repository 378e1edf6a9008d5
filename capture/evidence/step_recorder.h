/* Makes a flow of what a script or a person does in a page, for "tabcap replay". */
#pragma once

#include "capture/evidence/step_log.h"
#include "capture/page/page.h"

struct step_recorder;

/* What is typed into an element of `masks` is not recorded. With a `window_us`, only the steps of
 * that latest stretch of time are kept. */
struct step_recorder *step_recorder_start(struct page *page, const struct string_list *masks,
                                          int64_t window_us);

/* Has the documents report what they still hold, and stops listening. While the page is open. */
void step_recorder_stop(struct step_recorder *recorder);

/* A copy of what it has from `from_us` on, for the caller to free. Any thread. */
struct step_log step_recorder_copy(struct step_recorder *recorder, int64_t from_us);

/* Once it has stopped. Accepts NULL. */
void step_recorder_free(struct step_recorder *recorder);
