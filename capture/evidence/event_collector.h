/* Listens to a page, and keeps what its options ask for. Fill in the first two fields and leave
 * the rest zero. From event_collector_start to event_collector_stop the fields belong to its
 * handlers. */
#pragma once

#include "capture/evidence/cursor.h"
#include "capture/evidence/timeline.h"
#include "capture/page/injection.h"

#define EVENT_COLLECTOR_MAX_MARKS 10000

struct mark {
    int64_t at_us;
    char *name;
};

struct event_collector {
    bool keeps_timeline;
    struct cursor *cursor; /* may be NULL */

    struct timeline timeline;
    VECTOR(struct mark) marks;
    size_t lost_mark_count;
    int64_t threw_us; /* when the script threw; 0 if it did not */

    struct page *page;
    struct injection *injection;
    int64_t last_us; /* the stamp of the latest message */
    struct point pointer;
    struct {
        int64_t at_us;
        char *target; /* NULL while nothing is being typed */
        struct buffer text;
    } typing;
};

/* Keys that go into an element of `masks` are as secret as those of a password. */
void event_collector_start(struct event_collector *collector, struct page *page,
                           const struct string_list *masks);

/* Does nothing unless it was started. */
void event_collector_stop(struct event_collector *collector);

/* Gives `copy`, which was never started, the rows and marks from `from_us` on, as timeline_copy
 * does. Any thread, while `collector` listens. */
void event_collector_copy(struct event_collector *collector, int64_t from_us,
                          struct event_collector *copy);

void event_collector_free(struct event_collector *collector);

/* event_collector_input.c: takes a report of event_collector.js on a key, a click or the like. */
void event_collector_take_input(struct event_collector *collector, int64_t at_us,
                                const cJSON *report);
int64_t event_collector_now_us(const struct event_collector *collector);
void event_collector_end_typing(struct event_collector *collector);
void event_collector_on_input_sent(void *context, const struct cdp_event *event);
