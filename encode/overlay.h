/* Draws the pointer, its clicks and the pressed keys over a video's frames. One thread at a time.
 */
#pragma once

#include "encode/paint.h"

#define OVERLAY_LABEL_BYTES 32

enum overlay_action {
    OVERLAY_MOVE,
    OVERLAY_PRESS,
    OVERLAY_RELEASE,
    OVERLAY_LOCK,
    OVERLAY_UNLOCK,
    OVERLAY_KEY_DOWN,
    OVERLAY_KEY_UP,
};

struct overlay_event {
    int64_t at_us;
    enum overlay_action action;
    struct frame_point position;
    bool is_finger;
    char label[OVERLAY_LABEL_BYTES];
};

struct overlay;

/* What the cap of a key says: "W" for "KeyW". Returns a part of `key`, or a constant. */
const char *overlay_key_label(const char *key);

/* Everything is drawn at least `scale` times its usual size. */
struct overlay *overlay_new(float scale);

/* Events may come in any order. One whose time has passed takes effect in the next frame. */
void overlay_add(struct overlay *overlay, const struct overlay_event *event);

/* Returns what to show at `at_us`: `page` itself, or a copy with the overlay on it that stays the
 * overlay's. `*changed` says whether `page` is new, and is also set if the overlay is. */
AVFrame *overlay_apply(struct overlay *overlay, AVFrame *page, int64_t at_us, bool *changed);

void overlay_free(struct overlay *overlay);
