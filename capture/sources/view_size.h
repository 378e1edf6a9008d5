/* Keeps the view of a recorded window at its size. A captured tab that goes fullscreen is given the
 * size of the first capture, which for the sound's recorder is 32 pixels, and when it comes back,
 * that of its window. An emulated page does not notice, and is drawn in part. Pure. Start one as
 * {0} with the first three fields set. One thread at a time. */
#pragma once

#include "util/option.h"

/* The longest side of the picture that the sound's recorder takes. */
#define VIEW_TINY_SIDE 32

struct view_size {
    struct dimensions size; /* in CSS pixels */
    bool is_fixed;          /* by us; otherwise someone else may resize it */
    bool is_emulated;       /* by someone else */
    bool was_tiny;
    int64_t wrong_since_us;
};

enum view_verdict {
    VIEW_RIGHT,
    VIEW_WRONG,    /* set the view to `size`, and leave the frame out */
    VIEW_STUBBORN, /* that has not helped, so the frame is better than none */
};

enum view_verdict view_size_check(struct view_size *view, double width, double height,
                                  int64_t now_us);
