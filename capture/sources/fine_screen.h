/* Has windows drawn with more than one pixel to a CSS pixel, for a screencast, which ignores an
 * emulated scale factor. A headless browser can be given another screen of any density, and the
 * windows move there. To the page and to input they stay as they were. One thread at a time. */
#pragma once

#include "capture/page/page.h"

struct fine_screen;

/* Fails in a browser that has real screens, or is too old. */
struct fine_screen *fine_screen_add(struct page *page, double scale, struct wait wait,
                                    struct error *err);

/* Accepts a NULL `screen`. */
void fine_screen_take_window(struct fine_screen *screen, const struct cdp_session *window);

/* Puts the windows back, and frees `screen`. Accepts NULL. */
void fine_screen_remove(struct fine_screen *screen);
