/* screenshot. */
#include <string.h>

#include "capture/page/inspector.h"
#include "capture/sources/screenshot.h"
#include "capture/verbs/reader_verbs.h"
#include "util/mem.h"
#include "util/text.h"

struct node_path {
    struct framed_node *items;
    size_t count;
    size_t capacity;
};

static void add_node(struct node_path *path, const struct frame *frame, double backend_node_id)
{
    struct framed_node node = {.session = frame->session, .backend_node_id = backend_node_id};
    memcpy(node.frame_id, frame->id, CDP_ID_SIZE);
    VECTOR_PUSH(path, node);
}

/* Lists the element, and then the element of each frame around it. */
static bool find_path(const struct verb_call *call, const struct element *element,
                      struct node_path *path, struct error *err)
{
    struct frames *frames = page_inspector(call->page)->frames;
    struct frame frame = element->frame;
    cJSON *described;
    bool ok = cdp_call(&frame.session, call->wait, &described, err, "DOM.describeNode",
                       "{objectId:%s}", element->object_id);
    add_node(path, &frame, json_number(described, "node.backendNodeId", 0));
    cJSON_Delete(described);
    while (ok && !text_equals(frame.id, verb_window(call).id)) {
        struct frame parent = {0};
        double owner_id = 0;
        ok = frames_owner(frames, &frame, call->wait, &parent, &owner_id, err);
        frame = parent;
        add_node(path, &frame, owner_id);
    }
    return ok;
}

static bool find_subject(const struct verb_call *call, struct element_query query,
                         struct node_path *path, struct area *box, struct error *err)
{
    struct element element = {0};
    struct point bounds[2] = {0};
    bool ok = element_find(call, query, &element, err) &&
              (element.visible || error_set(err, ERROR_SCRIPT, "%s is hidden", element.label)) &&
              element_bounds(call, &element, bounds, err) &&
              ((bounds[1].x > bounds[0].x && bounds[1].y > bounds[0].y) ||
               error_set(err, ERROR_SCRIPT, "%s has no area", element.label)) &&
              find_path(call, &element, path, err);
    *box = (struct area){bounds[0].x, bounds[0].y, bounds[1].x - bounds[0].x,
                         bounds[1].y - bounds[0].y};
    element_release(&element);
    return ok;
}

static bool take(struct verb_call *call, bool of_element, struct outfile *out,
                 struct dimensions *size, struct error *err)
{
    const struct reader_options *options = call->options;
    struct node_path path = {0};
    struct area box = {0};
    bool ok = !of_element || find_subject(call, options->target, &path, &box, err);
    struct screenshot_request request = {
        .window = verb_window(call),
        .full_page = options->full_page,
        .element = path.items,
        .element_depth = path.count,
        .element_box = box,
        .max_width = options->max_width,
        .wait = call->wait,
    };
    ok = ok && screenshot_take(&request, out, size, err);
    free(path.items);
    return ok;
}

bool read_pixels(struct verb_call *call, struct error *err)
{
    const struct reader_options *options = call->options;
    const char *path = options->out;
    int elements = query_count(options->target);
    if (!path)
        return error_set(err, ERROR_USAGE, "screenshot needs --out FILE");
    if (elements + options->full_page > 1)
        return error_set(err, ERROR_USAGE,
                         "give only one of --full-page, --ref, --selector and --text");
    struct outfile *out = screenshot_open_file(path, err);
    struct dimensions size;
    bool ok = out && take(call, elements, out, &size, err) && outfile_finish(out, err);
    outfile_free(out);
    if (ok) {
        buffer_printf(&call->text, "saved %s (%dx%d)\n", path, size.width, size.height);
        json_set(&call->result, "path:%s,width:%d,height:%d", path, size.width, size.height);
    }
    return ok;
}
