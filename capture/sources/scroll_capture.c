#include "capture/sources/scroll_capture.h"

#include <math.h>

#include "capture/page/remote_value.h"
#include "util/embed.h"
#include "util/js_module.h"
#include "util/json_write.h"
#include "util/mem.h"

#define STEP_WAIT_US (30 * SECOND_US)
#define RELEASE_WAIT_US (5 * SECOND_US)
#define PASS_LIMIT_US (10 * SECOND_US)
/* A feed that grows as it is scrolled is followed until it is this many times as long. */
#define GROWTH_LIMIT 2

EMBED(geometry_module, "capture/sources/scroll_capture/geometry.js");
EMBED(floating_module, "capture/sources/scroll_capture/floating.js");
EMBED(lazy_content_module, "capture/sources/scroll_capture/lazy_content.js");
EMBED(held_document_module, "capture/sources/scroll_capture/held_document.js");

/* A HeldDocument of held_document.js. */
struct held_document {
    struct cdp_session session;
    char *object_id;
};

struct scroll_capture {
    struct target window;
    const struct cancel *cancel;
    VECTOR(struct held_document) documents; /* the subject's first */
    struct cdp_session hover;               /* keeps :hover on, if it has an id */
    double scale;                           /* of the subject's frame, in the window */
    struct area subject;
    bool fits;
};

static struct wait one_step(const struct scroll_capture *capture)
{
    return (struct wait){clock_now_us() + STEP_WAIT_US, capture->cancel};
}

static char *hold_function(void)
{
    struct buffer text = {0};
    buffer_puts(&text, "function (subject, isFrame) {\n");
    js_module_append(&text, geometry_module);
    js_module_append(&text, floating_module);
    js_module_append(&text, lazy_content_module);
    js_module_append(&text, held_document_module);
    buffer_puts(&text, "return holdDocument(subject, isFrame);\n"
                       "//# sourceURL=tabcap://scroll_capture.js\n}");
    return buffer_release(&text);
}

static bool hold(struct scroll_capture *capture, const struct framed_node *node, struct error *err)
{
    const struct cdp_session *session = &node->session;
    struct wait wait = one_step(capture);
    cJSON *world = NULL;
    cJSON *element = NULL;
    cJSON *held = NULL;
    bool ok = cdp_call(session, wait, &world, err, "Page.createIsolatedWorld",
                       "{frameId:%s,worldName:'tabcap screenshot'}", node->frame_id);
    double context = json_number(world, "executionContextId", 0);
    if (ok && node->backend_node_id)
        ok = cdp_call(session, wait, &element, err, "DOM.resolveNode",
                      "{backendNodeId:%f,executionContextId:%f}", node->backend_node_id, context);
    const char *element_id = json_string(element, "object.objectId", NULL);
    struct buffer subject = {0};
    if (element_id)
        json_write(&subject, "{objectId:%s}", element_id);
    else
        json_write(&subject, "{value:null}");
    char *function = hold_function();
    ok = ok &&
         cdp_call(session, wait, &held, err, "Runtime.callFunctionOn",
                  "{executionContextId:%f,functionDeclaration:%s,arguments:[%p,{value:%i}],"
                  "awaitPromise:true}",
                  context, function, subject.data, capture->documents.count > 0) &&
         remote_check_result(held, err);
    if (ok) {
        struct held_document document = {*session,
                                         xstrdup(json_string(held, "result.objectId", ""))};
        VECTOR_PUSH(&capture->documents, document);
    }
    if (element_id)
        cdp_send(session, "Runtime.releaseObject", "{objectId:%s}", element_id);
    free(function);
    buffer_free(&subject);
    cJSON_Delete(held);
    cJSON_Delete(element);
    cJSON_Delete(world);
    return ok;
}

/* `arguments` is a JSON array. The caller deletes `*reply`, whose "result.value" is the answer. */
static bool call(const struct held_document *document, const char *method, const char *arguments,
                 struct wait wait, cJSON **reply, struct error *err)
{
    return cdp_call(&document->session, wait, reply, err, "Runtime.callFunctionOn",
                    "{objectId:%s,functionDeclaration:'function (name, values) { return "
                    "this[name](...values); }',arguments:[{value:%s},{value:%p}],"
                    "returnByValue:true,awaitPromise:true}",
                    document->object_id, method, arguments) &&
           remote_check_result(*reply, err);
}

/* What the mouse is over would lose :hover as it scrolls away. A session of our own forces it, and
 * takes that back by ending. */
static void keep_hover(struct scroll_capture *capture)
{
    struct cdp_session *session = &capture->hover;
    struct wait wait = one_step(capture);
    cJSON *document = NULL;
    cJSON *hovered = NULL;
    if (cdp_attach(capture->window.session.cdp, capture->window.id, wait, session, NULL) &&
        cdp_call(session, wait, &document, NULL, "DOM.getDocument", "{depth:0}"))
        cdp_call(session, wait, &hovered, NULL, "DOM.querySelectorAll",
                 "{nodeId:%f,selector:':hover'}", json_number(document, "root.nodeId", 0));
    const cJSON *ids = json_get(hovered, "nodeIds");
    if (cJSON_GetArraySize(ids) > 0 && cdp_call(session, wait, NULL, NULL, "CSS.enable", "{}")) {
        const cJSON *id;
        cJSON_ArrayForEach (id, ids)
            cdp_call(session, wait, NULL, NULL, "CSS.forcePseudoState",
                     "{nodeId:%f,forcedPseudoClasses:['hover']}", cJSON_GetNumberValue(id));
    }
    cJSON_Delete(hovered);
    cJSON_Delete(document);
}

struct scroll_capture *scroll_capture_begin(const struct target *window,
                                            const struct framed_node *path, size_t depth,
                                            const struct cancel *cancel, struct error *err)
{
    struct scroll_capture *capture = xalloc(sizeof *capture);
    *capture = (struct scroll_capture){.window = *window, .cancel = cancel, .scale = 1};
    for (size_t i = 0; i < depth; i++) {
        if (!hold(capture, &path[i], err)) {
            scroll_capture_end(capture);
            return NULL;
        }
    }
    return capture;
}

static struct area area_at(const cJSON *reply, const char *path)
{
    const cJSON *box = json_get(reply, path);
    return (struct area){json_number(box, "x", 0), json_number(box, "y", 0),
                         json_number(box, "width", 0), json_number(box, "height", 0)};
}

static struct area scaled(struct area area, double across, double down)
{
    return (struct area){area.x * across, area.y * down, area.width * across, area.height * down};
}

/* Each document shows the part, and tells the one above it where in its viewport that is. */
static bool show(struct scroll_capture *capture, struct area part, bool for_picture,
                 struct area *shown, struct error *err)
{
    struct area own = {0};
    struct area view = {0};
    double scale = 1;
    bool ok = true;
    part = scaled(part, 1 / capture->scale, 1 / capture->scale);
    for (size_t i = 0; ok && i < capture->documents.count; i++) {
        struct buffer arguments = {0};
        json_write(&arguments, "[{x:%f,y:%f,width:%f,height:%f},%i]", part.x, part.y, part.width,
                   part.height, for_picture);
        cJSON *reply = NULL;
        ok = call(&capture->documents.items[i], "show", arguments.data, one_step(capture), &reply,
                  err);
        struct area subject = area_at(reply, "result.value.subject");
        if (i == 0)
            own = subject;
        else
            scale *= subject.width / fmax(1, view.width);
        *shown = area_at(reply, "result.value.shown");
        view = area_at(reply, "result.value.view");
        part = scaled(*shown, 1 / fmax(1, view.width), 1 / fmax(1, view.height));
        cJSON_Delete(reply);
        buffer_free(&arguments);
    }
    capture->scale = scale > 0 ? scale : 1;
    capture->subject = (struct area){0, 0, round(own.width * scale), round(own.height * scale)};
    *shown = (struct area){round(view.x + shown->x), round(view.y + shown->y),
                           fmax(1, round(shown->width)), fmax(1, round(shown->height))};
    return ok;
}

static bool all_shows(struct scroll_capture *capture, bool *fits, struct error *err)
{
    bool ok = true;
    *fits = true;
    for (size_t i = 0; ok && i < capture->documents.count; i++) {
        cJSON *reply = NULL;
        ok = call(&capture->documents.items[i], "measure", "[]", one_step(capture), &reply, err);
        *fits = *fits && json_bool(reply, "result.value.fits");
        if (i == 0)
            capture->subject = area_at(reply, "result.value");
        cJSON_Delete(reply);
    }
    return ok;
}

static struct area below(const struct scroll_capture *capture, double y)
{
    return (struct area){0, y, capture->subject.width, capture->subject.height - y};
}

static bool wake_lazy_content(struct scroll_capture *capture, struct error *err)
{
    int64_t deadline_us = clock_now_us() + PASS_LIMIT_US;
    double limit = capture->subject.height * GROWTH_LIMIT;
    struct area shown = {0};
    for (struct area rest = below(capture, 0); rest.y < limit && clock_now_us() < deadline_us;
         rest = below(capture, rest.y + shown.height)) {
        if (rest.height < 1)
            break;
        if (!show(capture, rest, false, &shown, err))
            return false;
        if (shown.height >= rest.height)
            break;
    }
    return true;
}

bool scroll_capture_measure(struct scroll_capture *capture, struct area *subject, struct error *err)
{
    bool fits;
    struct area shown;
    if (!all_shows(capture, &fits, err))
        return false;
    capture->fits = fits;
    if (!fits)
        keep_hover(capture);
    bool in_frame = capture->documents.count > 1;
    bool ok = (!in_frame || show(capture, below(capture, 0), false, &shown, err)) &&
              (fits || (wake_lazy_content(capture, err) &&
                        show(capture, below(capture, 0), true, &shown, err)));
    *subject = capture->subject;
    return ok;
}

bool scroll_capture_fits(const struct scroll_capture *capture)
{
    return capture->fits;
}

bool scroll_capture_show(struct scroll_capture *capture, struct area part, struct area *shown,
                         struct error *err)
{
    /* What is in a frame comes into view only once the documents above have scrolled too. */
    return (capture->documents.count == 1 || show(capture, part, false, shown, err)) &&
           show(capture, part, true, shown, err);
}

void scroll_capture_end(struct scroll_capture *capture)
{
    if (!capture)
        return;
    for (size_t i = 0; i < capture->documents.count; i++) {
        struct held_document *document = &capture->documents.items[i];
        cJSON *reply = NULL;
        call(document, "release", "[]", wait_for(RELEASE_WAIT_US), &reply, NULL);
        cJSON_Delete(reply);
        cdp_send(&document->session, "Runtime.releaseObject", "{objectId:%s}", document->object_id);
        free(document->object_id);
    }
    if (*capture->hover.id)
        cdp_detach(&capture->hover);
    free(capture->documents.items);
    free(capture);
}
