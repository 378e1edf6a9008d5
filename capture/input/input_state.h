/* What input.c, mouse.c, keyboard.c and touch.c share. */
#pragma once

#include "capture/input/input.h"
#include "capture/input/keys.h"
#include "util/mem.h"

#define INPUT_TICK_US (SECOND_US / 60)
#define MAX_CHORD 6

/* A key or a mouse button. */
struct control {
    bool is_button;
    enum button button;
    int click_count;
    struct key key;
};

struct chord {
    const char *name;
    struct control controls[MAX_CHORD];
    int count;
};

struct hold {
    struct control control;
    uint64_t serial; /* of the latest down, so that an earlier one's deadline leaves it alone */
};

struct input {
    struct page_clock *clock;
    pthread_mutex_t lock;
    struct point pointer;
    VECTOR(struct hold) holds;
    uint64_t serial;
    uint64_t moving; /* the serial of the move in progress, or 0 */
    bool move_is_awaited;
    bool touching;
};

extern const char *const button_names[3];

/* These need the lock, so that events go out in the order in which the state changed. */
int input_modifiers(const struct input *input);
struct cdp_request *input_send_mouse(const struct gesture *gesture, const char *type,
                                     const char *more_params);
struct cdp_request *input_send(const struct gesture *gesture, const char *method,
                               struct buffer *params);

/* These do not. */
void gesture_reach(const struct gesture *gesture, enum gesture_stage stage);
int64_t gesture_now_us(const struct gesture *gesture);
bool gesture_sleep_until(const struct gesture *gesture, int64_t at_us, struct error *err);

/* Waits until the page has had the event. `request` may be NULL. */
bool gesture_await(const struct gesture *gesture, struct cdp_request *request, struct error *err);

/* For an event in the middle of a path. The page answers it with its next frame, so on the real
 * clock waiting for each would halve the rate. */
bool gesture_pass(const struct gesture *gesture, struct cdp_request *request, struct error *err);

bool chord_down(const struct gesture *gesture, const struct chord *chord, int64_t release_after_us,
                struct error *err);
bool chord_up(const struct gesture *gesture, const struct chord *chord, struct error *err);
bool chord_press(const struct gesture *gesture, const struct chord *chord, int64_t duration_us,
                 struct error *err);

/* How far along an eased move is, from 0 to 1. */
double input_ease(int64_t elapsed_us, int64_t duration_us);
