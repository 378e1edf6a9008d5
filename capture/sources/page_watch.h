/* What a recording has to know of the page's documents. Any thread may ask. */
#pragma once

#include "capture/page/page.h"

/* On the session of a window that is about to close, and waits a fifth of a second for that. */
#define WINDOW_CLOSING "tabcap.windowClosing"

struct page_state {
    bool pointer_locked;
    int64_t lock_changed_us;
    /* A native popup, such as the list of a <select>, has been open from the first of these times
     * to the second. Both are 0 if none is, or if it must not be shown. */
    int64_t popup_opened_us;
    int64_t popup_seen_us;
    /* For how long it has kept asking for animation frames, and about how many it got then. */
    int64_t animating_us;
    double animation_frames;
};

struct page_watch;

struct page_watch *page_watch_start(struct page *page);
struct page_state page_watch_read(struct page_watch *watch);

/* Also frees `watch`. */
void page_watch_end(struct page_watch *watch);
