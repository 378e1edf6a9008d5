/* A page's mouse, keyboard and touch screen, as trusted events.
 *
 * Each function is one gesture, in straight-line blocking code. Gestures on several threads
 * overlap, as a key can be pressed during a move. Who may use them is the business of INPUT_LEASE.
 * Listeners get each event as INPUT_SENT, with the parameters of its Input.dispatch command. */
#pragma once

#include "capture/clock/page_clock.h"

#define INPUT_LEASE "input"
#define INPUT_SENT "tabcap.input"
#define INPUT_PRESS_US (80 * MILLISECOND_US)

struct input;

enum gesture_stage {
    GESTURE_BEGUN,    /* it is about to wait, so the next gesture may start */
    GESTURE_DETACHED, /* its caller need not wait for the rest, such as a timed release */
};

struct gesture {
    struct input *input;
    struct cdp_session window;
    struct wait wait;
    void (*reached)(void *context, enum gesture_stage stage); /* may be NULL */
    void *context;
};

struct point {
    double x;
    double y;
};

enum button {
    BUTTON_LEFT,
    BUTTON_RIGHT,
    BUTTON_MIDDLE
};

struct input *input_new(struct page_clock *clock);
void input_free(struct input *input);

/* Lets go of every key, button and finger. No gesture may be in progress. */
void input_release_all(struct input *input, const struct cdp_session *window);

enum move_style {
    MOVE_EASED,   /* like a hand: takes at least 80 ms and 1.25 ms a pixel */
    MOVE_LATEST,  /* detaches after its first event, and gives way to the next move */
    MOVE_AT_ONCE, /* one event */
};

struct move {
    struct point to;
    bool relative;
    enum move_style style;
    int64_t duration_us;
};

bool mouse_move(const struct gesture *gesture, struct move move, struct error *err);
void mouse_stop(const struct gesture *gesture);
bool mouse_wheel(const struct gesture *gesture, struct point delta, struct error *err);
bool mouse_find_button(const char *name, enum button *button, struct error *err);

/* A `release_after_us` of 0 holds until released. A second down only replaces the deadline. */
bool mouse_down(const struct gesture *gesture, enum button button, int64_t release_after_us,
                struct error *err);
bool mouse_up(const struct gesture *gesture, enum button button, struct error *err);
bool mouse_click(const struct gesture *gesture, enum button button, int count, int64_t duration_us,
                 struct error *err);

/* `keys` is one key or a chord, such as "Control+A". */
bool keyboard_down(const struct gesture *gesture, const char *keys, int64_t release_after_us,
                   struct error *err);
bool keyboard_up(const struct gesture *gesture, const char *keys, struct error *err);
bool keyboard_press(const struct gesture *gesture, const char *keys, int64_t duration_us,
                    struct error *err);
bool keyboard_type(const struct gesture *gesture, const char *text, int64_t delay_us,
                   struct error *err);

/* A tap is a swipe that ends where it starts. */
bool touch_swipe(const struct gesture *gesture, struct point from, struct point to,
                 int64_t duration_us, struct error *err);
