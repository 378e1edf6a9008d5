/* One step of the virtual clock, and what came of it. */
#pragma once

#include "capture/cdp/cdp.h"

/* Samples a second, as OUTPUT_RATE in audio_context.js. */
#define STEP_SOUND_RATE 48000

/* What a step may have done to the picture. As in step.js. */
enum step_change {
    CHANGE_NONE,
    CHANGE_UNLIKELY,     /* the page's code ran, and left no sign of a change */
    CHANGE_IN_ONE_FRAME, /* any change is in the first frame that is drawn after `drawn_at_ms` */
    CHANGE_ANY,
};

struct clock_step {
    int64_t from_us; /* by page_clock_now_us() */
    int64_t to_us;
    enum step_change change;
    double drawn_at_ms; /* by the browser's wall clock */
    bool has_popup;     /* a native one, such as the list of a <select> */
    size_t sample_count;
    float *samples; /* the left channel and then the right; NULL if no sound is wanted */
};
