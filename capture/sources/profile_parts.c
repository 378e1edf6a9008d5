#include "capture/sources/profile_parts.h"

#include <math.h>

#include "util/embed.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"

EMBED(profile_parts_source, "capture/sources/profile_parts.js");

/* The joined profile's lists, without their brackets. Its root is node 1. */
struct joined {
    struct buffer root_children, nodes, samples, deltas;
    double last_id, last_sample_us;
};

static void on_profile(void *context, const struct cdp_event *event)
{
    struct profile_parts *parts = context;
    if (text_equals(json_string(event->params, "title", ""), "tabcap"))
        cJSON_AddItemToArray(parts->profiles,
                             cJSON_Duplicate(json_get(event->params, "profile"), true));
}

void profile_parts_start(struct profile_parts *parts, const struct cdp_session *session,
                         struct wait wait)
{
    static const struct cdp_handler handlers[] = {{"Profiler.consoleProfileFinished", on_profile},
                                                  {0}};
    *parts = (struct profile_parts){*session, .profiles = cJSON_CreateArray()};
    cdp_listen(session->cdp, session->id, handlers, parts);
    cdp_call(session, wait, &parts->script, NULL, "Page.addScriptToEvaluateOnNewDocument",
             "{source:%s,runImmediately:true}", profile_parts_source);
}

void profile_parts_stop(struct profile_parts *parts)
{
    cdp_send(&parts->session, "Page.removeScriptToEvaluateOnNewDocument", "{identifier:%s}",
             json_string(parts->script, "identifier", ""));
    cdp_send(&parts->session, "Runtime.evaluate", "{expression:%s}",
             "globalThis[Symbol.for('tabcap.profile')]?.()");
    cdp_unlisten(parts->session.cdp, parts);
}

static void add_numbers(struct buffer *out, const cJSON *numbers, double offset)
{
    const cJSON *number;
    cJSON_ArrayForEach (number, numbers) {
        json_write_separator(out);
        json_write_number(out, number->valuedouble + offset);
    }
}

static void add_nodes(struct joined *joined, const cJSON *nodes, double id_offset)
{
    const cJSON *root = cJSON_GetArrayItem(nodes, 0);
    add_numbers(&joined->root_children, json_get(root, "children"), id_offset);
    for (const cJSON *node = root ? root->next : NULL; node; node = node->next) {
        double id = json_number(node, "id", 0) + id_offset;
        joined->last_id = fmax(joined->last_id, id);
        json_write(&joined->nodes, ",{id:%f,hitCount:%f,children:[", id,
                   json_number(node, "hitCount", 0));
        add_numbers(&joined->nodes, json_get(node, "children"), id_offset);
        json_write(&joined->nodes, "],callFrame:");
        json_write_tree(&joined->nodes, json_get(node, "callFrame"));
        json_write(&joined->nodes, "}");
    }
}

static void add_sample(struct joined *joined, double node_id, double at_us)
{
    json_write_separator(&joined->samples);
    json_write_number(&joined->samples, node_id);
    json_write_separator(&joined->deltas);
    json_write_number(&joined->deltas, at_us - joined->last_sample_us);
    joined->last_sample_us = at_us;
}

static void add_profile(struct joined *joined, const cJSON *profile)
{
    const cJSON *nodes = json_get(profile, "nodes");
    double root_id = json_number(cJSON_GetArrayItem(nodes, 0), "id", 1);
    double id_offset = joined->last_id;
    add_nodes(joined, nodes, id_offset);
    double at_us = json_number(profile, "startTime", 0);
    const cJSON *sample = cJSON_GetArrayItem(json_get(profile, "samples"), 0);
    const cJSON *delta = cJSON_GetArrayItem(json_get(profile, "timeDeltas"), 0);
    for (; sample && delta; sample = sample->next, delta = delta->next) {
        at_us += delta->valuedouble;
        add_sample(joined, sample->valuedouble == root_id ? 1 : sample->valuedouble + id_offset,
                   at_us);
    }
    /* A sample lasts until the next, so the gap between two documents goes to node 2. */
    add_sample(joined, 2, fmax(at_us, json_number(profile, "endTime", 0)));
}

static void write_joined(const cJSON *profiles, struct buffer *out)
{
    static const char frame[] =
        "\"scriptId\":\"0\",\"url\":\"\",\"lineNumber\":-1,\"columnNumber\":-1";
    double start_us = json_number(profiles->child, "startTime", 0);
    struct joined joined = {.last_id = 2, .last_sample_us = start_us};
    buffer_putc(&joined.root_children, '2');
    for (const cJSON *profile = profiles->child; profile; profile = profile->next)
        add_profile(&joined, profile);
    json_write(out,
               "{nodes:[{id:1,hitCount:0,children:[%p],callFrame:{functionName:'(root)',%p}},"
               "{id:2,hitCount:0,callFrame:{functionName:'(idle)',%p}}%p],"
               "startTime:%f,endTime:%f,samples:[%p],timeDeltas:[%p]}",
               joined.root_children.data, frame, frame, buffer_text(&joined.nodes), start_us,
               joined.last_sample_us, joined.samples.data, joined.deltas.data);
    buffer_free(&joined.root_children);
    buffer_free(&joined.nodes);
    buffer_free(&joined.samples);
    buffer_free(&joined.deltas);
}

void profile_parts_join(struct profile_parts *parts, struct json_text last, struct buffer *out)
{
    if (!parts->profiles->child)
        return;
    char *text = xstrndup(last.data, last.size);
    cJSON *final = json_parse(text, last.size);
    free(text);
    /* V8 still has all of a document that was about to go, and then stayed. */
    for (cJSON *part = parts->profiles->child, *next; part; part = next) {
        next = part->next;
        if (json_number(part, "endTime", 0) > json_number(final, "startTime", 0))
            cJSON_Delete(cJSON_DetachItemViaPointer(parts->profiles, part));
    }
    bool any_left = parts->profiles->child;
    cJSON_AddItemToArray(parts->profiles, final);
    if (any_left)
        write_joined(parts->profiles, out);
}

void profile_parts_free(struct profile_parts *parts)
{
    cJSON_Delete(parts->script);
    cJSON_Delete(parts->profiles);
}
