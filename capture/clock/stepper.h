/* Takes a page through the steps of the virtual clock. It decides nothing about when: that is
 * page_clock.c's part. One thread at a time, but for the list of what is unfollowed. */
#pragma once

#include "capture/clock/realms.h"

struct stepper;

/* Borrows `realms`. `start_us` is what the page's clock says at its time zero. */
struct stepper *stepper_new(struct cdp *cdp, struct realms *realms, int64_t start_us);

/* Waits for what needs no page time: the tasks that are queued, requests and decoding. */
void stepper_settle(struct stepper *stepper, struct wait wait);

/* Fills `step`, whose `change` it only raises, and whose samples last until the next. The page is
 * then settled. */
void stepper_step(struct stepper *stepper, int fps, bool wants_sound, struct clock_step *step,
                  struct wait wait);

void stepper_note_unfollowed(struct stepper *stepper, const char *what);
cJSON *stepper_unfollowed(struct stepper *stepper);

/* Accepts NULL. */
void stepper_free(struct stepper *stepper);
