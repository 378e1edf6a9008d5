/* What is held, and the events that press and release it. */
#include <string.h>
#include <sys/param.h>

#include "capture/input/input_state.h"
#include "util/json_write.h"
#include "util/text.h"

#define RELEASE_WAIT_US (500 * MILLISECOND_US)
#define ANY_SERIAL 0

const char *const button_names[3] = {"left", "right", "middle"};

struct input *input_new(struct page_clock *clock)
{
    struct input *input = xalloc(sizeof *input);
    *input = (struct input){.clock = clock, .lock = PTHREAD_MUTEX_INITIALIZER};
    return input;
}

void input_free(struct input *input)
{
    if (!input)
        return;
    free(input->holds.items);
    free(input);
}

double input_ease(int64_t elapsed_us, int64_t duration_us)
{
    double t = elapsed_us >= duration_us ? 1 : (double)elapsed_us / (double)duration_us;
    return t * t * (3 - 2 * t);
}

void gesture_reach(const struct gesture *gesture, enum gesture_stage stage)
{
    if (gesture->reached)
        gesture->reached(gesture->context, stage);
}

int64_t gesture_now_us(const struct gesture *gesture)
{
    return page_clock_now_us(gesture->input->clock);
}

bool gesture_sleep_until(const struct gesture *gesture, int64_t at_us, struct error *err)
{
    gesture_reach(gesture, GESTURE_BEGUN);
    return page_clock_sleep_until(gesture->input->clock, at_us, gesture->wait, err);
}

bool gesture_await(const struct gesture *gesture, struct cdp_request *request, struct error *err)
{
    return !request || cdp_await(request, gesture->wait, NULL, err);
}

bool gesture_pass(const struct gesture *gesture, struct cdp_request *request, struct error *err)
{
    if (page_clock_is_virtual(gesture->input->clock))
        return gesture_await(gesture, request, err);
    cdp_abandon(request);
    return cdp_check(&gesture->window, err);
}

int input_modifiers(const struct input *input)
{
    int modifiers = 0;
    for (size_t i = 0; i < input->holds.count; i++)
        modifiers |= input->holds.items[i].control.key.modifier;
    return modifiers;
}

struct cdp_request *input_send(const struct gesture *gesture, const char *method,
                               struct buffer *params)
{
    cdp_emit(&gesture->window, INPUT_SENT, "%p", params->data);
    struct cdp_request *request = cdp_begin(&gesture->window, method, "%p", params->data);
    buffer_free(params);
    return request;
}

struct cdp_request *input_send_mouse(const struct gesture *gesture, const char *type,
                                     const char *more_params)
{
    const struct input *input = gesture->input;
    int buttons = 0;
    for (size_t i = 0; i < input->holds.count; i++) {
        const struct control *control = &input->holds.items[i].control;
        buttons |= control->is_button ? 1 << control->button : 0;
    }
    struct buffer params = {0};
    json_write(&params, "{type:%s,x:%f,y:%f,buttons:%d,force:%f,modifiers:%d,", type,
               input->pointer.x, input->pointer.y, buttons, buttons ? 0.5 : 0,
               input_modifiers(input));
    /* A move has to name a held button, or it is no drag. */
    if (more_params)
        json_write(&params, "%p}", more_params);
    else
        json_write(&params, "button:%s}", buttons ? button_names[ffs(buttons) - 1] : "none");
    return input_send(gesture, "Input.dispatchMouseEvent", &params);
}

/* Needs the lock, with the holds already changed. */
static struct cdp_request *send_control(const struct gesture *gesture,
                                        const struct control *control, bool down)
{
    struct buffer params = {0};
    if (control->is_button) {
        json_write(&params, "button:%s,clickCount:%d", button_names[control->button],
                   control->click_count);
        struct cdp_request *request =
            input_send_mouse(gesture, down ? "mousePressed" : "mouseReleased", params.data);
        buffer_free(&params);
        return request;
    }
    const struct key *key = &control->key;
    struct keystroke stroke = key_stroke(key, input_modifiers(gesture->input));
    const char *type = !down ? "keyUp" : *stroke.text ? "keyDown" : "rawKeyDown";
    /* With a native code the browser sees the key before the page, as it does a person's. Only then
     * does Escape end pointer lock and fullscreen; other keys would work the browser's shortcuts.
     */
    int native_code = text_equals(key->code, "Escape") && !stroke.modifiers ? key->number : 0;
    json_write(&params,
               "{type:%s,key:%s,code:%s,text:%s,windowsVirtualKeyCode:%d,location:%d,isKeypad:%i,"
               "modifiers:%d,nativeVirtualKeyCode:%d}",
               type, stroke.key, key->code, down ? stroke.text : "", key->number, key->location,
               key->location == 3, stroke.modifiers, native_code);
    return input_send(gesture, "Input.dispatchKeyEvent", &params);
}

/* Needs the lock. */
static struct hold *find_hold(struct input *input, const struct control *control)
{
    for (size_t i = 0; i < input->holds.count; i++) {
        const struct control *held = &input->holds.items[i].control;
        if (held->is_button == control->is_button && held->button == control->button &&
            text_equals(held->key.code, control->key.code) &&
            text_equals(held->key.plain, control->key.plain))
            return &input->holds.items[i];
    }
    return NULL;
}

/* Events arrive in order, so only the last of several needs to be waited for. */
static void keep_last(struct cdp_request **last, struct cdp_request *request)
{
    if (*last)
        cdp_abandon(*last);
    *last = request;
}

/* Presses what is not held yet, and gives all of it a new serial. With `only_new`, held modifiers
 * stay as they are, and a held last control is an error. */
static bool push(const struct gesture *gesture, const struct chord *chord, bool only_new,
                 uint64_t *serial, struct error *err)
{
    struct input *input = gesture->input;
    struct cdp_request *last = NULL;
    pthread_mutex_lock(&input->lock);
    *serial = ++input->serial;
    bool ok = !only_new || !find_hold(input, &chord->controls[chord->count - 1]) ||
              error_set(err, ERROR_SCRIPT, "\"%s\" is already held", chord->name);
    for (int i = 0; ok && i < chord->count; i++) {
        struct hold *hold = find_hold(input, &chord->controls[i]);
        if (!hold) {
            VECTOR_PUSH(&input->holds, (struct hold){chord->controls[i], *serial});
            keep_last(&last, send_control(gesture, &chord->controls[i], true));
        } else if (!only_new) {
            hold->serial = *serial;
        }
    }
    pthread_mutex_unlock(&input->lock);
    return ok && gesture_await(gesture, last, err);
}

/* Releases, last first, the holds of a chord, or all if it is NULL, that have this serial. */
static bool lift(const struct gesture *gesture, const struct chord *chord, uint64_t serial,
                 struct error *err)
{
    struct input *input = gesture->input;
    struct cdp_request *last = NULL;
    pthread_mutex_lock(&input->lock);
    for (size_t i = chord ? (size_t)chord->count : input->holds.count; i-- > 0;) {
        struct hold *hold = chord ? find_hold(input, &chord->controls[i]) : &input->holds.items[i];
        if (!hold || (serial != ANY_SERIAL && hold->serial != serial))
            continue;
        struct control control = hold->control;
        memmove(hold, hold + 1, (input->holds.items + --input->holds.count - hold) * sizeof *hold);
        keep_last(&last, send_control(gesture, &control, false));
    }
    pthread_mutex_unlock(&input->lock);
    return gesture_await(gesture, last, err);
}

static bool still_holds(struct input *input, uint64_t serial)
{
    bool holds = false;
    pthread_mutex_lock(&input->lock);
    for (size_t i = 0; i < input->holds.count; i++)
        holds |= input->holds.items[i].serial == serial;
    pthread_mutex_unlock(&input->lock);
    return holds;
}

bool chord_down(const struct gesture *gesture, const struct chord *chord, int64_t release_after_us,
                struct error *err)
{
    int64_t down_at_us = gesture_now_us(gesture);
    int64_t release_at_us = down_at_us + release_after_us;
    uint64_t serial;
    if (!push(gesture, chord, false, &serial, err))
        return false;
    gesture_reach(gesture, GESTURE_DETACHED);
    /* In short steps, since a loop that renews a deadline on every frame would pile up sleepers. */
    for (int64_t at_us = down_at_us;
         at_us < release_at_us && still_holds(gesture->input, serial);) {
        at_us = MIN(release_at_us, at_us + INPUT_PRESS_US);
        if (!gesture_sleep_until(gesture, at_us, err))
            return false;
    }
    return !release_after_us || lift(gesture, chord, serial, err);
}

bool chord_up(const struct gesture *gesture, const struct chord *chord, struct error *err)
{
    return lift(gesture, chord, ANY_SERIAL, err);
}

bool chord_press(const struct gesture *gesture, const struct chord *chord, int64_t duration_us,
                 struct error *err)
{
    int64_t release_at_us = gesture_now_us(gesture) + duration_us;
    uint64_t serial;
    return push(gesture, chord, true, &serial, err) &&
           (!duration_us || gesture_sleep_until(gesture, release_at_us, err)) &&
           lift(gesture, chord, serial, err);
}

void input_release_all(struct input *input, const struct cdp_session *window)
{
    struct gesture gesture = {input, *window, wait_for(RELEASE_WAIT_US)};
    if (input->touching)
        cdp_send(window, "Input.dispatchTouchEvent", "{type:'touchCancel',touchPoints:[]}");
    input->touching = false;
    input->moving = 0;
    if (input->holds.count == 0)
        return;
    lift(&gesture, NULL, ANY_SERIAL, NULL);
    /* What the page logs about it travels apart from the event's reply, but ahead of this one. */
    cdp_ping(window, gesture.wait, NULL);
}
