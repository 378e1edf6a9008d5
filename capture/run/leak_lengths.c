#include "capture/run/leak_lengths.h"

#include <stdio.h>

#include "capture/page/inspector.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/text.h"

EMBED(leak_lengths_source, "capture/run/leak_lengths.js");

#define FOLLOWERS_GROUP "tabcap-leak-lengths"
/* Its handles would keep the app's objects alive, so they last for one step. */
#define PASSING_GROUP "tabcap-leak-collections"

/* Each frame has prototypes of its own, and so an object from leak_lengths.js. */
struct follower {
    struct cdp_session session;
    char object_id[CDP_ID_SIZE];
};

struct leak_lengths {
    VECTOR(struct follower) followers;
    struct collection_lengths report;
};

static void release(const struct cdp_session *session, const char *group)
{
    cdp_send(session, "Runtime.releaseObjectGroup", "{objectGroup:%s}", group);
}

/* `argument` is a Runtime.CallArgument. The caller deletes the reply, which is NULL on failure. */
static cJSON *call(const struct follower *follower, const char *method, const char *argument,
                   bool by_value, struct wait wait)
{
    cJSON *reply;
    cdp_call(&follower->session, wait, &reply, NULL, "Runtime.callFunctionOn",
             "{objectId:%s,functionDeclaration:%s,arguments:[{value:%s},%p],returnByValue:%i,"
             "objectGroup:%s,silent:true}",
             follower->object_id, "function (method, argument) { return this[method](argument); }",
             method, argument, by_value, PASSING_GROUP);
    return reply;
}

/* Stores the handle of an expression's value. An empty `context_id` is the session's own context.
 */
static bool evaluate(const struct frame *frame, const char *expression, const char *group,
                     struct wait wait, char object_id[CDP_ID_SIZE])
{
    struct buffer context = {0};
    if (*frame->context_id)
        json_write(&context, ",uniqueContextId:%s", frame->context_id);
    cJSON *reply;
    cdp_call(&frame->session, wait, &reply, NULL, "Runtime.evaluate",
             "{expression:%s,objectGroup:%s,silent:true%p}", expression, group,
             buffer_text(&context));
    snprintf(object_id, CDP_ID_SIZE, "%s",
             json_get(reply, "exceptionDetails") ? "" : json_string(reply, "result.objectId", ""));
    cJSON_Delete(reply);
    buffer_free(&context);
    return *object_id;
}

static void follow(struct leak_lengths *lengths, const struct frame *frame, struct wait wait)
{
    static const char *const prototypes[] = {"Array.prototype", "Map.prototype", "Set.prototype"};
    struct follower follower = {frame->session};
    if (!evaluate(frame, leak_lengths_source, FOLLOWERS_GROUP, wait, follower.object_id))
        return;
    for (size_t i = 0; i < COUNT_OF(prototypes); i++) {
        char prototype_id[CDP_ID_SIZE];
        cJSON *found;
        if (!evaluate(frame, prototypes[i], PASSING_GROUP, wait, prototype_id) ||
            !cdp_call(&frame->session, wait, &found, NULL, "Runtime.queryObjects",
                      "{prototypeObjectId:%s,objectGroup:%s}", prototype_id, PASSING_GROUP))
            continue;
        struct buffer argument = {0};
        json_write(&argument, "{objectId:%s}", json_string(found, "objects.objectId", ""));
        cJSON_Delete(call(&follower, "follow", argument.data, true, wait));
        buffer_free(&argument);
        cJSON_Delete(found);
    }
    release(&frame->session, PASSING_GROUP);
    VECTOR_PUSH(&lengths->followers, follower);
}

struct leak_lengths *leak_lengths_start(const struct page *page, const struct heap_target *heap,
                                        struct wait wait)
{
    struct leak_lengths *lengths = xalloc(sizeof *lengths);
    follow(lengths, &(struct frame){heap->target.session}, wait);
    size_t count;
    struct frame *frames =
        frames_below_top(page_inspector(page)->frames, targets_window(page_targets(page)), &count);
    for (size_t i = 0; i < count; i++) {
        char isolate_id[CDP_ID_SIZE];
        if (!text_equals(frames[i].id, heap->target.id) &&
            heap_isolate_id(&frames[i].session, wait_within(wait, FRAME_PATIENCE_US), isolate_id) &&
            text_equals(isolate_id, heap->isolate_id))
            follow(lengths, &frames[i], wait);
    }
    free(frames);
    if (lengths->followers.count)
        return lengths;
    free(lengths);
    return NULL;
}

void leak_lengths_measure(struct leak_lengths *lengths, bool only_growing, struct wait wait)
{
    for (size_t i = 0; lengths && i < lengths->followers.count; i++)
        cJSON_Delete(call(&lengths->followers.items[i], "measure",
                          only_growing ? "{\"value\":true}" : "{}", true, wait));
}

static uint32_t snapshot_id(const struct follower *follower, int index, struct wait wait)
{
    char *argument = xasprintf("{\"value\":%d}", index);
    cJSON *collection = call(follower, "collection", argument, false, wait), *reply;
    cdp_call(&follower->session, wait, &reply, NULL, "HeapProfiler.getHeapObjectId",
             "{objectId:%s}", json_string(collection, "result.objectId", ""));
    uint32_t id = strtoul(json_string(reply, "heapSnapshotObjectId", "0"), NULL, 10);
    cJSON_Delete(reply);
    cJSON_Delete(collection);
    free(argument);
    return id;
}

static uint32_t length_at(const cJSON *entry, const char *key)
{
    double length = json_number(entry, key, 0);
    return length > 0 && length <= UINT32_MAX ? (uint32_t)length : 0;
}

const struct collection_lengths *leak_lengths_report(struct leak_lengths *lengths, struct wait wait)
{
    if (!lengths)
        return NULL;
    lengths->report.count = 0;
    for (size_t i = 0; i < lengths->followers.count; i++) {
        const struct follower *follower = &lengths->followers.items[i];
        cJSON *reply = call(follower, "lengths", "{}", true, wait);
        const cJSON *entry;
        int index = 0;
        cJSON_ArrayForEach (entry, json_get(reply, "result.value"))
            VECTOR_PUSH(&lengths->report,
                        (struct collection_length){snapshot_id(follower, index++, wait),
                                                   length_at(entry, "first"),
                                                   length_at(entry, "latest")});
        cJSON_Delete(reply);
        release(&follower->session, PASSING_GROUP);
    }
    return &lengths->report;
}

void leak_lengths_free(struct leak_lengths *lengths)
{
    if (!lengths)
        return;
    for (size_t i = 0; i < lengths->followers.count; i++)
        release(&lengths->followers.items[i].session, FOLLOWERS_GROUP);
    free(lengths->followers.items);
    free(lengths->report.items);
    free(lengths);
}
