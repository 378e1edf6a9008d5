#include "capture/evidence/cursor.h"

#include <stdio.h>

#include "util/mem.h"
#include "util/queue.h"
#include "util/text.h"
#include "util/thread.h"

#define BACKLOG_BYTES ((size_t)4 << 20)

struct cursor {
    struct queue *events;
    struct thread feeder;
    struct video *video;
    int64_t start_us;
    bool shows_keys;
};

struct cursor_event {
    int64_t at_us;
    enum video_pointer_action action; /* for a key too */
    double x;
    double y;
    char key[32]; /* "" for the pointer */
};

struct cursor *cursor_new(bool shows_keys)
{
    struct cursor *cursor = xalloc(sizeof *cursor);
    cursor->events = queue_new(BACKLOG_BYTES, free);
    cursor->shows_keys = shows_keys;
    return cursor;
}

static void add(struct cursor *cursor, struct cursor_event event)
{
    if (!cursor)
        return;
    struct cursor_event *copy = xalloc(sizeof *copy);
    *copy = event;
    queue_push_take(cursor->events, copy, sizeof *copy);
}

void cursor_add_pointer(struct cursor *cursor, int64_t at_us, const char *type, bool is_finger,
                        double x, double y)
{
    static const struct {
        const char *in_page;
        const char *in_protocol;
        bool is_finger;
    } names[] = {
        [VIDEO_POINTER_MOVE] = {"pointermove", "mouseMoved", false},
        [VIDEO_POINTER_PRESS] = {"pointerdown", "mousePressed", false},
        [VIDEO_POINTER_RELEASE] = {"pointerup", "mouseReleased", false},
        [VIDEO_FINGER_MOVE] = {"pointermove", "touchMove", true},
        [VIDEO_FINGER_PRESS] = {"pointerdown", "touchStart", true},
        [VIDEO_FINGER_RELEASE] = {"pointerup", "touchEnd", true},
    };
    for (size_t action = 0; action < COUNT_OF(names); action++) {
        if (text_equals(type, names[action].in_protocol) ||
            (text_equals(type, names[action].in_page) && is_finger == names[action].is_finger))
            add(cursor, (struct cursor_event){at_us, action, x, y});
    }
}

void cursor_add_key(struct cursor *cursor, int64_t at_us, const char *key, bool down)
{
    struct cursor_event event = {at_us, down ? VIDEO_POINTER_PRESS : VIDEO_POINTER_RELEASE};
    if (cursor && cursor->shows_keys && snprintf(event.key, sizeof event.key, "%s", key) > 0)
        add(cursor, event);
}

static void feed(void *context)
{
    struct cursor *cursor = context;
    for (struct cursor_event *event; (event = queue_pop(cursor->events, UNTIL_CLOSED));) {
        int64_t at_us = event->at_us - cursor->start_us;
        if (*event->key)
            video_add_key(cursor->video, at_us, event->key, event->action == VIDEO_POINTER_PRESS);
        else
            video_add_pointer(cursor->video, at_us, event->action, event->x, event->y);
        free(event);
    }
}

void cursor_start(struct cursor *cursor, struct video *video, int64_t start_us)
{
    cursor->video = video;
    cursor->start_us = start_us;
    thread_start(&cursor->feeder, "tabcap-cursor", feed, cursor);
}

void cursor_stop(struct cursor *cursor)
{
    queue_close(cursor->events);
    thread_join(&cursor->feeder);
}

void cursor_free(struct cursor *cursor)
{
    if (!cursor)
        return;
    cursor_stop(cursor);
    queue_free(cursor->events);
    free(cursor);
}
