#include <math.h>
#include <sys/param.h>

#include "capture/input/input_state.h"
#include "util/json_write.h"
#include "util/text.h"

#define SHORTEST_MOVE_US (80 * MILLISECOND_US)
#define US_PER_PIXEL 1250
#define LATEST_PIXELS_PER_TICK 20
#define LATEST_TICKS 24

struct path {
    uint64_t serial;
    struct point from;
    struct point to;
    double length;
};

/* Under pointer lock a page sees whole pixels, so a smaller move would vanish. */
static double at_least_a_pixel(double delta)
{
    return delta != 0 && fabs(delta) < 1 ? copysign(1, delta) : delta;
}

static bool begin_move(struct input *input, struct move move, struct path *path, struct error *err)
{
    pthread_mutex_lock(&input->lock);
    bool replaces = move.style == MOVE_LATEST && !input->move_is_awaited;
    bool ok = !input->moving || replaces ||
              error_set(err, ERROR_SCRIPT,
                        "the mouse is already moving: await that move, or call mouse.stop()");
    if (ok) {
        struct point from = input->pointer;
        struct point to = move.to;
        if (move.relative)
            to = (struct point){from.x + at_least_a_pixel(to.x), from.y + at_least_a_pixel(to.y)};
        input->moving = ++input->serial;
        input->move_is_awaited = move.style != MOVE_LATEST;
        *path = (struct path){input->moving, from, to, hypot(to.x - from.x, to.y - from.y)};
    }
    pthread_mutex_unlock(&input->lock);
    return ok;
}

/* Moves to a fraction of the way. `*going` ends false if the move is over, stopped or replaced. */
static bool step(const struct gesture *gesture, const struct path *path, double fraction, bool last,
                 bool *going, struct error *err)
{
    struct input *input = gesture->input;
    struct cdp_request *request = NULL;
    pthread_mutex_lock(&input->lock);
    if (input->moving == path->serial) {
        input->pointer =
            fraction >= 1
                ? path->to
                : (struct point){round(path->from.x + (path->to.x - path->from.x) * fraction),
                                 round(path->from.y + (path->to.y - path->from.y) * fraction)};
        request = input_send_mouse(gesture, "mouseMoved", NULL);
        input->moving = last ? 0 : path->serial;
    }
    pthread_mutex_unlock(&input->lock);
    *going = request && !last;
    return (*going && fraction < 1 ? gesture_pass : gesture_await)(gesture, request, err);
}

static bool move_eased(const struct gesture *gesture, const struct path *path, int64_t duration_us,
                       struct error *err)
{
    int64_t start_us = gesture_now_us(gesture);
    bool going = true;
    for (int64_t elapsed_us = 0; going;) {
        elapsed_us = MIN(elapsed_us + INPUT_TICK_US, duration_us);
        if (!gesture_sleep_until(gesture, start_us + elapsed_us, err) ||
            !step(gesture, path, input_ease(elapsed_us, duration_us), elapsed_us == duration_us,
                  &going, err))
            return false;
    }
    return true;
}

static bool move_latest(const struct gesture *gesture, const struct path *path, struct error *err)
{
    int64_t start_us = gesture_now_us(gesture);
    bool going = true;
    for (int tick = 1; going; tick++) {
        double fraction = path->length > 0 ? tick * LATEST_PIXELS_PER_TICK / path->length : 1;
        if (!step(gesture, path, fraction, fraction >= 1 || tick == LATEST_TICKS, &going, err))
            return false;
        gesture_reach(gesture, GESTURE_DETACHED);
        if (going && !gesture_sleep_until(gesture, start_us + tick * INPUT_TICK_US, err))
            return false;
    }
    return true;
}

bool mouse_move(const struct gesture *gesture, struct move move, struct error *err)
{
    struct path path;
    if (!begin_move(gesture->input, move, &path, err))
        return false;
    if (move.style == MOVE_LATEST)
        return move_latest(gesture, &path, err);
    int64_t natural_us = MAX(SHORTEST_MOVE_US, (int64_t)(path.length * US_PER_PIXEL));
    return move_eased(gesture, &path,
                      move.style == MOVE_EASED ? MAX(natural_us, move.duration_us) : 0, err);
}

void mouse_stop(const struct gesture *gesture)
{
    pthread_mutex_lock(&gesture->input->lock);
    gesture->input->moving = 0;
    pthread_mutex_unlock(&gesture->input->lock);
}

bool mouse_wheel(const struct gesture *gesture, struct point delta, struct error *err)
{
    struct buffer params = {0};
    json_write(&params, "deltaX:%f,deltaY:%f", delta.x, delta.y);
    pthread_mutex_lock(&gesture->input->lock);
    struct cdp_request *request = input_send_mouse(gesture, "mouseWheel", params.data);
    pthread_mutex_unlock(&gesture->input->lock);
    buffer_free(&params);
    return gesture_await(gesture, request, err);
}

bool mouse_find_button(const char *name, enum button *button, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(button_names); i++) {
        *button = i;
        if (text_equals(name, button_names[i]))
            return true;
    }
    return error_set(err, ERROR_SCRIPT, "unknown button \"%s\": use left, middle or right", name);
}

static struct chord chord_of(enum button button, int click_count)
{
    return (struct chord){button_names[button], {{true, button, click_count}}, 1};
}

bool mouse_down(const struct gesture *gesture, enum button button, int64_t release_after_us,
                struct error *err)
{
    struct chord chord = chord_of(button, 1);
    return chord_down(gesture, &chord, release_after_us, err);
}

bool mouse_up(const struct gesture *gesture, enum button button, struct error *err)
{
    struct chord chord = chord_of(button, 1);
    return chord_up(gesture, &chord, err);
}

bool mouse_click(const struct gesture *gesture, enum button button, int count, int64_t duration_us,
                 struct error *err)
{
    for (int click = 1; click <= count; click++) {
        struct chord chord = chord_of(button, click);
        if (!chord_press(gesture, &chord, duration_us, err))
            return false;
    }
    return true;
}
