#include "capture/sources/frame_pace.h"

#include <math.h>
#include <sys/param.h>

#include "util/wait.h"

#define COUNTING_US (400 * MILLISECOND_US)
#define RATE_TOLERANCE 0.07
/* A frame that is this overdue is not coming. */
#define OVERDUE_US (40 * MILLISECOND_US)
#define QUIET_US (120 * MILLISECOND_US)
#define ANSWER_US (10 * MILLISECOND_US)

/* Leaves out frames only where the rest fit the video's grid, or are twice as many as it has. */
static int choose_nth(const struct frame_pace *pace, double page_fps)
{
    double ratio = page_fps / pace->fps;
    if (pace->round_trip_us > OVERDUE_US)
        return 1;
    bool fits = fabs(ratio - round(ratio)) <= RATE_TOLERANCE * round(ratio);
    int nth = MAX(1, (int)(fits ? round(ratio) : ratio / 2));
    /* Each new start costs a frame or two, so a small difference is not worth one. */
    bool will_do = fabs(ratio - pace->every_nth) <= RATE_TOLERANCE * ratio;
    return will_do ? pace->every_nth : nth;
}

bool frame_pace_add(struct frame_pace *pace, int64_t painted_us, int64_t received_us)
{
    /* With three frames unanswered, a browser older than version 154 throws the next ones away. */
    if (painted_us < pace->received_us[1] + pace->round_trip_us + ANSWER_US)
        pace->crowded_us = received_us;
    pace->received_us[1] = pace->received_us[0];
    pace->received_us[0] = received_us;

    bool paused = painted_us - pace->painted_us > pace->every_nth * OVERDUE_US;
    pace->painted_us = MAX(pace->painted_us, painted_us);
    int64_t counted_us = pace->painted_us - pace->counting_us;
    pace->count++;
    if (!paused && counted_us < COUNTING_US)
        return false;
    int before = pace->every_nth;
    pace->every_nth =
        paused ? 1
               : choose_nth(pace, (double)pace->count * before * SECOND_US / (double)counted_us);
    pace->counting_us = pace->painted_us;
    pace->count = 0;
    return pace->every_nth != before;
}

bool frame_pace_idle(struct frame_pace *pace, int64_t now_us)
{
    int64_t silent_us = now_us - pace->received_us[0];
    bool may_lack_last = (pace->every_nth > 1 && silent_us > SECOND_US / pace->fps + OVERDUE_US) ||
                         (pace->crowded_us && pace->received_us[0] - pace->crowded_us < SECOND_US &&
                          silent_us > QUIET_US + pace->round_trip_us);
    if (may_lack_last) {
        pace->every_nth = 1;
        pace->crowded_us = 0;
    }
    return may_lack_last;
}
