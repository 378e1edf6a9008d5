#include "capture/page/frames.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

#define EVENT_PATIENCE_US (2 * SECOND_US)

struct frames {
    struct cdp *cdp;
    struct targets *targets;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    VECTOR(struct frame) all;
};

struct target_list {
    struct target *items;
    size_t count;
};

static struct target_list list_targets(const struct frames *frames)
{
    struct target_list list;
    list.items = targets_list(frames->targets, &list.count);
    return list;
}

static const struct target *target_of(struct target_list list, const char *session_id)
{
    for (size_t i = 0; i < list.count; i++) {
        if (text_equals(list.items[i].session.id, session_id))
            return &list.items[i];
    }
    return NULL;
}

/* Forgets the frames whose text field at `offset` is `value`. */
static void forget(struct frames *frames, size_t offset, const char *value)
{
    pthread_mutex_lock(&frames->lock);
    size_t kept = 0;
    for (size_t i = 0; i < frames->all.count; i++) {
        if (!text_equals((const char *)&frames->all.items[i] + offset, value))
            frames->all.items[kept++] = frames->all.items[i];
    }
    frames->all.count = kept;
    pthread_cond_broadcast(&frames->changed);
    pthread_mutex_unlock(&frames->lock);
}

static void on_created(void *context, const struct cdp_event *event)
{
    struct frames *frames = context;
    const cJSON *created = json_get(event->params, "context");
    if (!json_bool(created, "auxData.isDefault"))
        return;
    struct frame frame = {event->session};
    snprintf(frame.id, CDP_ID_SIZE, "%s", json_string(created, "auxData.frameId", ""));
    snprintf(frame.context_id, CDP_ID_SIZE, "%s", json_string(created, "uniqueId", ""));
    forget(frames, offsetof(struct frame, id), frame.id);
    pthread_mutex_lock(&frames->lock);
    VECTOR_PUSH(&frames->all, frame);
    pthread_cond_broadcast(&frames->changed);
    pthread_mutex_unlock(&frames->lock);
}

static void on_destroyed(void *context, const struct cdp_event *event)
{
    forget(context, offsetof(struct frame, context_id),
           json_string(event->params, "executionContextUniqueId", NULL));
}

static void on_cleared(void *context, const struct cdp_event *event)
{
    forget(context, offsetof(struct frame, session.id), event->session.id);
}

static void on_detached(void *context, const struct cdp_event *event)
{
    forget(context, offsetof(struct frame, session.id),
           json_string(event->params, "sessionId", NULL));
}

struct frames *frames_new(struct cdp *cdp, struct targets *targets)
{
    static const struct cdp_handler handlers[] = {
        {"Runtime.executionContextCreated", on_created},
        {"Runtime.executionContextDestroyed", on_destroyed},
        {"Runtime.executionContextsCleared", on_cleared},
        {"Target.detachedFromTarget", on_detached},
        {0},
    };
    struct frames *frames = xalloc(sizeof *frames);
    *frames = (struct frames){cdp, targets, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, frames);
    return frames;
}

/* Needs the lock. */
static bool look_up(const struct frames *frames, const char *id, struct frame *frame)
{
    for (size_t i = 0; i < frames->all.count; i++) {
        if (text_equals(frames->all.items[i].id, id)) {
            *frame = frames->all.items[i];
            return true;
        }
    }
    return false;
}

bool frames_await(struct frames *frames, const char *id, struct wait wait, struct frame *frame,
                  struct error *err)
{
    bool ok = true;
    pthread_mutex_lock(&frames->lock);
    while (ok && !look_up(frames, id, frame))
        ok = wait_on(wait, &frames->changed, &frames->lock, err);
    pthread_mutex_unlock(&frames->lock);
    return ok || error_context(err, "waiting for a document");
}

bool frames_top(struct frames *frames, struct target window, struct wait wait, struct frame *frame,
                struct error *err)
{
    struct target_list targets = list_targets(frames);
    bool open = target_of(targets, window.session.id);
    free(targets.items);
    return cdp_check(&window.session, err) &&
           (open || error_set(err, ERROR_BROWSER, "the page was closed")) &&
           frames_await(frames, window.id, wait, frame, err);
}

bool frames_lost(struct frames *frames, const struct frame *frame, const struct error *failure,
                 struct wait wait)
{
    if (failure->code != ERROR_BROWSER || !cdp_check(&frame->session, NULL))
        return false;
    wait = wait_within(wait, EVENT_PATIENCE_US);
    struct frame now;
    bool lost;
    pthread_mutex_lock(&frames->lock);
    do
        lost = !look_up(frames, frame->id, &now) || !text_equals(now.context_id, frame->context_id);
    while (!lost && wait_on(wait, &frames->changed, &frames->lock, NULL));
    pthread_mutex_unlock(&frames->lock);
    return lost;
}

struct frame *frames_below_top(struct frames *frames, struct target window, size_t *count)
{
    struct target_list targets = list_targets(frames);
    *count = 0;
    pthread_mutex_lock(&frames->lock);
    struct frame *found = xalloc(frames->all.count * sizeof *found);
    for (size_t i = 0; i < frames->all.count; i++) {
        const struct frame *frame = &frames->all.items[i];
        const struct target *above = target_of(targets, frame->session.id);
        while (above && !text_equals(above->id, window.id))
            above = target_of(targets, above->parent_session_id);
        if (above && !text_equals(frame->id, window.id))
            found[(*count)++] = *frame;
    }
    pthread_mutex_unlock(&frames->lock);
    free(targets.items);
    return found;
}

static const char *parent_id_in(const cJSON *tree, const char *id)
{
    if (text_equals(json_string(tree, "frame.id", ""), id))
        return json_string(tree, "frame.parentId", NULL);
    const char *found = NULL;
    for (const cJSON *child = cJSON_GetArrayItem(json_get(tree, "childFrames"), 0); child && !found;
         child = child->next)
        found = parent_id_in(child, id);
    return found;
}

bool frames_owner(struct frames *frames, const struct frame *frame, struct wait wait,
                  struct frame *parent, double *element_id, struct error *err)
{
    cJSON *tree = NULL;
    cJSON *owner = NULL;
    bool ok = cdp_call(&frame->session, wait, &tree, err, "Page.getFrameTree", "{}");
    const char *parent_id = parent_id_in(json_get(tree, "frameTree"), frame->id);
    ok = ok && (parent_id || error_set(err, ERROR_BROWSER, "the frame has gone")) &&
         frames_await(frames, parent_id, wait, parent, err) &&
         cdp_call(&parent->session, wait, &owner, err, "DOM.getFrameOwner", "{frameId:%s}",
                  frame->id);
    *element_id = json_number(owner, "backendNodeId", 0);
    cJSON_Delete(owner);
    cJSON_Delete(tree);
    return ok;
}

static struct point corner_of(const cJSON *quad, int index)
{
    return (struct point){cJSON_GetNumberValue(cJSON_GetArrayItem(quad, 2 * index)),
                          cJSON_GetNumberValue(cJSON_GetArrayItem(quad, 2 * index + 1))};
}

static struct point between(struct point from, struct point to, double fraction)
{
    return (struct point){from.x + (to.x - from.x) * fraction, from.y + (to.y - from.y) * fraction};
}

/* The point that is `across` and `down` a DOM.Quad, as fractions of its sides. */
static struct point point_in_quad(const cJSON *quad, double across, double down)
{
    return between(between(corner_of(quad, 0), corner_of(quad, 1), across),
                   between(corner_of(quad, 3), corner_of(quad, 2), across), down);
}

/* The protocol measures an element from the corner of its session's outermost frame, but in the
 * pixels of its own frame, which CSS zoom makes larger or smaller. Gives the ratio of the two. */
static bool zoom_of(const struct cdp_session *session, double node_id, struct wait wait,
                    double *zoom, struct error *err)
{
    cJSON *node = NULL;
    cJSON *own = NULL;
    cJSON *outermost = NULL;
    bool ok = cdp_call(session, wait, &node, err, "DOM.resolveNode", "{backendNodeId:%f}", node_id);
    const char *object_id = json_string(node, "object.objectId", "");
    ok = ok &&
         cdp_call(session, wait, &own, err, "Runtime.callFunctionOn",
                  "{objectId:%s,functionDeclaration:'() => devicePixelRatio'}", object_id) &&
         cdp_call(session, wait, &outermost, err, "Runtime.evaluate",
                  "{expression:'devicePixelRatio'}");
    cdp_send(session, "Runtime.releaseObject", "{objectId:%s}", object_id);
    *zoom = json_number(own, "result.value", 1) / json_number(outermost, "result.value", 1);
    cJSON_Delete(node);
    cJSON_Delete(own);
    cJSON_Delete(outermost);
    return ok;
}

/* Moves points from a frame's viewport to that of the outermost frame in `holder`, the session that
 * has the frame's element. */
static bool leave_frame(const struct frame *frame, const struct cdp_session *holder,
                        struct wait wait, struct point *points, size_t count, struct error *err)
{
    double zoom = 1;
    cJSON *size = NULL;
    cJSON *owner = NULL;
    cJSON *box = NULL;
    bool ok = cdp_call(&frame->session, wait, &size, err, "Runtime.evaluate",
                       "{expression:'({x: innerWidth, y: innerHeight})',uniqueContextId:%s,"
                       "returnByValue:true}",
                       frame->context_id) &&
              cdp_call(holder, wait, &owner, err, "DOM.getFrameOwner", "{frameId:%s}", frame->id) &&
              cdp_call(holder, wait, &box, err, "DOM.getBoxModel", "{backendNodeId:%f}",
                       json_number(owner, "backendNodeId", 0)) &&
              zoom_of(holder, json_number(owner, "backendNodeId", 0), wait, &zoom, err);
    double width = fmax(1, json_number(size, "result.value.x", 0));
    double height = fmax(1, json_number(size, "result.value.y", 0));
    const cJSON *quad = json_get(box, "model.content");
    for (size_t i = 0; ok && i < count; i++) {
        struct point point = point_in_quad(quad, points[i].x / width, points[i].y / height);
        points[i] = (struct point){point.x * zoom, point.y * zoom};
    }
    cJSON_Delete(size);
    cJSON_Delete(owner);
    cJSON_Delete(box);
    return ok;
}

bool frames_to_window(struct frames *frames, const struct frame *frame, struct wait wait,
                      struct point *points, size_t count, struct error *err)
{
    struct target_list targets = list_targets(frames);
    const struct target *target = target_of(targets, frame->session.id);
    bool ok = !target || text_equals(target->id, frame->id) ||
              leave_frame(frame, &frame->session, wait, points, count, err);
    while (ok && target && text_equals(target->type, "iframe")) {
        struct cdp_session parent = cdp_session(frames->cdp, target->parent_session_id);
        struct frame outermost;
        ok = frames_await(frames, target->id, wait, &outermost, err) &&
             leave_frame(&outermost, &parent, wait, points, count, err);
        target = target_of(targets, parent.id);
    }
    free(targets.items);
    return ok || error_context(err, "finding the frame's place");
}

void frames_free(struct frames *frames)
{
    if (!frames)
        return;
    cdp_unlisten(frames->cdp, frames);
    free(frames->all.items);
    free(frames);
}
