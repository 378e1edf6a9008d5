#include <sys/param.h>

#include "capture/input/input_state.h"
#include "util/json_write.h"

/* `at` is NULL when the finger leaves. */
static struct cdp_request *send_touch(const struct gesture *gesture, const char *type,
                                      const struct point *at)
{
    struct buffer params = {0};
    pthread_mutex_lock(&gesture->input->lock);
    gesture->input->touching = at;
    json_write(&params, "{type:%s,modifiers:%d,touchPoints:[", type,
               input_modifiers(gesture->input));
    if (at)
        json_write(&params, "{x:%f,y:%f}", at->x, at->y);
    json_write(&params, "]}");
    struct cdp_request *request = input_send(gesture, "Input.dispatchTouchEvent", &params);
    pthread_mutex_unlock(&gesture->input->lock);
    return request;
}

bool touch_swipe(const struct gesture *gesture, struct point from, struct point to,
                 int64_t duration_us, struct error *err)
{
    pthread_mutex_lock(&gesture->input->lock);
    bool touching = gesture->input->touching;
    pthread_mutex_unlock(&gesture->input->lock);
    if (touching)
        return error_set(err, ERROR_SCRIPT, "a touch is in progress: await it first");

    int64_t start_us = gesture_now_us(gesture);
    bool ok = gesture_await(gesture, send_touch(gesture, "touchStart", &from), err);
    for (int64_t elapsed_us = 0; ok && elapsed_us < duration_us;) {
        elapsed_us = MIN(elapsed_us + INPUT_TICK_US, duration_us);
        double fraction = input_ease(elapsed_us, duration_us);
        struct point at = {from.x + (to.x - from.x) * fraction,
                           from.y + (to.y - from.y) * fraction};
        ok = gesture_sleep_until(gesture, start_us + elapsed_us, err);
        if (ok && (from.x != to.x || from.y != to.y))
            ok = gesture_pass(gesture, send_touch(gesture, "touchMove", &at), err);
    }
    return ok && gesture_await(gesture, send_touch(gesture, "touchEnd", NULL), err);
}
