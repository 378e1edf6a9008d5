/* Records a page on the virtual clock: one frame of the video for each step, with that step's
 * sound. The work is done on the clock's thread, so the page waits for it. These functions belong
 * to one thread. */
#pragma once

#include "capture/page/page.h"
#include "capture/sources/fine_screen.h"
#include "encode/video.h"

struct clock_recorder;

/* The video begins with the next step, and `*start_us` is its time. Borrows `screen`, which may be
 * NULL. */
struct clock_recorder *clock_recorder_start(struct page *page, struct video *video,
                                            const struct run_options *options, bool has_sound,
                                            struct fine_screen *screen, int64_t *start_us);

/* Also frees `recorder`. Returns how many steps gave no picture, as when the page hangs. */
size_t clock_recorder_stop(struct clock_recorder *recorder);
