/* Keys and the pointer, for the timeline and the video. */
#include <string.h>

#include "capture/evidence/event_collector.h"
#include "capture/redact/redactor.h"
#include "util/json_write.h"
#include "util/text.h"

#define MAX_TYPED_BYTES ((size_t)1 << 20)

/* Text that is typed into one field makes one row, in which a secret can be found. */
void event_collector_end_typing(struct event_collector *collector)
{
    if (collector->typing.target)
        timeline_add(&collector->timeline, collector->typing.at_us, "input",
                     "action:'type',target:%s,text:%s", collector->typing.target,
                     collector->typing.text.size ? collector->typing.text.data : REDACTED);
    xstrset(&collector->typing.target, NULL);
    buffer_free(&collector->typing.text);
}

static void add_typed(struct event_collector *collector, int64_t at_us, const char *target,
                      const char *text)
{
    if (!text_equals(collector->typing.target, target) ||
        collector->typing.text.size > MAX_TYPED_BYTES) {
        event_collector_end_typing(collector);
        collector->typing.at_us = at_us;
        collector->typing.target = xstrdup(target);
    }
    buffer_puts(&collector->typing.text, text);
}

static void take_key(struct event_collector *collector, int64_t at_us, const cJSON *report,
                     bool down)
{
    const char *key = json_string(report, "key", ""); /* a secret one has no name */
    const char *target = json_string(report, "target", "");
    bool editing = json_bool(report, "editing");
    cursor_add_key(collector->cursor, at_us, key, down);
    if (!collector->keeps_timeline ||
        (editing && (!down || text_equals(key, "Shift") || text_equals(key, "AltGraph"))))
        return;
    if (!*key || (editing && json_bool(report, "isText"))) {
        add_typed(collector, at_us, target, key);
    } else if (down) {
        event_collector_end_typing(collector);
        timeline_add(&collector->timeline, at_us, "input", "action:'keyDown',key:%s,target:%s", key,
                     target);
    } else {
        timeline_add(&collector->timeline, at_us, "input", "action:'keyUp',key:%s", key);
    }
}

static void take_action(struct event_collector *collector, int64_t at_us, const cJSON *report)
{
    struct buffer place = {0};
    if (json_get(report, "x"))
        json_write(&place, ",x:%f,y:%f", json_number(report, "x", 0), json_number(report, "y", 0));
    event_collector_end_typing(collector);
    timeline_add(&collector->timeline, at_us, "input", "action:%s,target:%s%p",
                 json_string(report, "action", ""), json_string(report, "target", ""),
                 buffer_text(&place));
    buffer_free(&place);
}

static void draw_pointer(struct event_collector *collector, int64_t at_us, const char *type,
                         const cJSON *place)
{
    collector->pointer.x = json_number(place, "x", collector->pointer.x);
    collector->pointer.y = json_number(place, "y", collector->pointer.y);
    cursor_add_pointer(collector->cursor, at_us, type, json_bool(place, "touch"),
                       collector->pointer.x, collector->pointer.y);
}

void event_collector_take_input(struct event_collector *collector, int64_t at_us,
                                const cJSON *report)
{
    const char *kind = json_string(report, "kind", "");
    if (text_starts_with(kind, "key"))
        take_key(collector, at_us, report, text_equals(kind, "keyDown"));
    else if (text_equals(kind, "pointer"))
        draw_pointer(collector, at_us, json_string(report, "type", ""), report);
    else if (collector->keeps_timeline)
        take_action(collector, at_us, report);
}

/* Our own pointer is taken from here, where its place is known also over a frame. */
void event_collector_on_input_sent(void *context, const struct cdp_event *event)
{
    struct event_collector *collector = context;
    if (!text_equals(event->session.id, page_session(collector->page).id))
        return;
    const cJSON *finger = cJSON_GetArrayItem(json_get(event->params, "touchPoints"), 0);
    draw_pointer(collector, event_collector_now_us(collector),
                 json_string(event->params, "type", ""), finger ? finger : event->params);
}
