/* What time it is in the page. Input, durations, waits for the page and the recorder go by this
 * clock; deadlines go by clock_now_us(). On the real clock the two are the same.
 *
 * The virtual clock moves in steps of one frame, and only while some thread sleeps on it and no
 * thread is at work in the page. So whatever a thread does between two sleeps takes no page time.
 * Any thread. */
#pragma once

#include "capture/clock/step.h"
#include "capture/options.h"

/* Emitted after each step of the virtual clock, with the time `fromUs` at which it began. */
#define CLOCK_STEPPED "tabcap.clockStepped"

#define PAGE_CLOCK_USUAL_FPS 60

struct page_clock;

/* Before any target is attached, and before anything else puts a script into them. */
struct page_clock *page_clock_new(struct cdp *cdp, const struct page_options *options);

/* No thread may be sleeping. Accepts NULL. */
void page_clock_free(struct page_clock *clock);

bool page_clock_is_virtual(const struct page_clock *clock);

/* During a step, the time at which it began: that of its frame in a video. */
int64_t page_clock_now_us(const struct page_clock *clock);

/* Waiting */

/* `wait`, ending after `duration_us` of the page's time at the latest. */
struct wait page_clock_within(struct page_clock *clock, struct wait wait, int64_t duration_us);

/* On the virtual clock these end with the first step that reaches the time. */
bool page_clock_sleep_until(struct page_clock *clock, int64_t at_us, struct wait wait,
                            struct error *err);
bool page_clock_sleep(struct page_clock *clock, int64_t duration_us, struct wait wait,
                      struct error *err);

/* As cdp_answered and cdp_await, for JavaScript that may await the page's timers or frames. Time
 * passes only if the answer does not come without. */
bool page_clock_answered(struct page_clock *clock, struct cdp_request *request, struct wait wait,
                         struct error *err);
bool page_clock_await(struct page_clock *clock, struct cdp_request *request, struct wait wait,
                      cJSON **result, struct error *err);

/* The rest does nothing on the real clock. */

/* From enter to leave, the calling thread is at work in the page: time passes only while it sleeps.
 * Entering waits for the end of a step that is under way. Pairs may nest. */
void page_clock_enter(struct page_clock *clock, struct wait wait);
void page_clock_leave(struct page_clock *clock);

/* No step begins between these two, which any threads may call, also listeners. Pairs may nest. */
void page_clock_pause(struct page_clock *clock);
void page_clock_resume(struct page_clock *clock);

/* Lets one frame's time pass. */
bool page_clock_step(struct page_clock *clock, struct wait wait, struct error *err);

/* Steps a second, unless there is a listener. */
void page_clock_set_rate(struct page_clock *clock, int fps);

struct step_listener {
    /* On the clock's own thread, which waits for it. */
    void (*on_step)(void *context, const struct clock_step *step);
    void *context;
    int fps;
    bool wants_sound;
};

/* Once this returns, the listener before it is no longer called. {0} is no listener. */
void page_clock_set_listener(struct page_clock *clock, struct step_listener listener);

/* Tells of something that the virtual clock does not govern. */
void page_clock_note_unfollowed(struct page_clock *clock, const char *what);

/* All such things so far, as an array that the caller deletes. If there are any, it appends a
 * sentence that names them to `note`. */
cJSON *page_clock_unfollowed(struct page_clock *clock, struct buffer *note);
