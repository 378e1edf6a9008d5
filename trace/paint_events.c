/* Keeps the events that tell what was painted, what moved, and what the elements are called. */
#include <math.h>

#include "trace/event.h"
#include "trace/json_field.h"
#include "util/text.h"

static void name_node(struct event *event, struct dom_node node, const cJSON *object,
                      const char *path)
{
    if (node.id)
        string_map_set(&event->trace->node_names, &node, sizeof node,
                       event_string(event, object, path));
}

void event_keep_paint(struct event *event, const cJSON *args)
{
    const cJSON *data = json_get(args, "data");
    FIELD_PUSH(event->reader, &event->trace->paints,
               (struct paint){
                   .at_us = event->at_us,
                   .kind = event->rule->kind,
                   .navigation_id = event_string(event, data, "navigationId"),
                   .candidate_index = event_number(data, "candidateIndex", 1),
                   .element = event_string(event, data, "nodeName"),
                   .node = event_node(event, data, "nodeId"),
                   .lazy = text_equals(json_string(data, "loadingAttr", NULL), "lazy"),
               });
    name_node(event, event_node(event, data, "nodeId"), data, "nodeName");
}

static void keep_image(struct event *event, struct image_events *list, const cJSON *data,
                       const char *id_key, const char *url_key)
{
    struct dom_node node = event_node(event, data, id_key);
    FIELD_PUSH(event->reader, list,
               (struct image_event){event->at_us, node, event_string(event, data, url_key)});
    name_node(event, node, data, "nodeName");
}

void event_keep_largest_image(struct event *event, const cJSON *args)
{
    keep_image(event, &event->trace->largest_images, json_get(args, "data"), "DOMNodeId",
               "imageUrl");
}

void event_keep_unsized_image(struct event *event, const cJSON *args)
{
    keep_image(event, &event->trace->unsized_images, json_get(args, "data"), "nodeId", "url");
}

void event_keep_painted_image(struct event *event, const cJSON *args)
{
    keep_image(event, &event->trace->painted_images, json_get(args, "data"), "nodeId", "url");
    event_add_span(event, WORK_PAINTING, SPAN_PLAIN);
}

/* Of [x, y, width, height]. */
static double area_of(const cJSON *rect)
{
    return cJSON_GetNumberValue(cJSON_GetArrayItem(rect, 2)) *
           cJSON_GetNumberValue(cJSON_GetArrayItem(rect, 3));
}

void event_keep_shift(struct event *event, const cJSON *args)
{
    if (json_bool(args, "data.had_recent_input"))
        return;
    struct shift_event shift = {event->at_us, event_number(args, "data.weighted_score_delta", 0)};
    double largest_area = -1;
    const cJSON *moved;
    cJSON_ArrayForEach (moved, json_get(args, "data.impacted_nodes")) {
        struct dom_node node = event_node(event, moved, "node_id");
        name_node(event, node, moved, "debug_name");
        double area = fmax(
            fmax(area_of(json_get(moved, "old_rect")), area_of(json_get(moved, "new_rect"))), 0);
        if (area > largest_area) {
            largest_area = area;
            shift.node = node;
        }
    }
    FIELD_PUSH(event->reader, &event->trace->shifts, shift);
}

void event_keep_hit_test(struct event *event, const cJSON *args)
{
    name_node(event, event_node(event, args, "endData.nodeId"), args, "endData.nodeName");
    event_add_span(event, WORK_RENDERING, SPAN_PLAIN);
}

static struct time_range range_of(const struct event *event)
{
    return (struct time_range){event->at_us, event->at_us + event->duration_us};
}

void event_keep_pre_paint(struct event *event)
{
    FIELD_PUSH(event->reader, &event->trace->pre_paints, range_of(event));
    event_add_span(event, WORK_RENDERING, SPAN_PLAIN);
}

void event_keep_frame_creation(struct event *event)
{
    FIELD_PUSH(event->reader, &event->trace->frame_creations, range_of(event));
}

void event_keep_document_start(struct event *event, const cJSON *args)
{
    FIELD_PUSH(event->reader, &event->trace->document_starts,
               (struct document_start){event->at_us, event_string(event, args, "frame")});
}
