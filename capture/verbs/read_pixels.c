/* screenshot. */
#include <math.h>

#include "capture/sources/screenshot.h"
#include "capture/verbs/reader_verbs.h"

#define PAINT_PATIENCE_US (500 * MILLISECOND_US)
/* Keeps a product that should be whole from being rounded up by one. */
#define ROUNDING_MARGIN 1e-6

/* Gives the element's box in the window. A box that it scrolls in must show it first. */
static bool measure_element(const struct verb_call *call, struct element_query query,
                            struct area *box, struct error *err)
{
    struct element element = {0};
    struct point bounds[2] = {0};
    bool ok = element_find(call, query, &element, err) &&
              (element.visible || error_set(err, ERROR_SCRIPT, "%s is hidden", element.label)) &&
              cdp_call(&element.frame.session, call->wait, NULL, err, "DOM.scrollIntoViewIfNeeded",
                       "{objectId:%s}", element.object_id);
    if (ok)
        window_await_paint(verb_window(call).session, PAINT_PATIENCE_US);
    ok = ok && element_bounds(call, &element, bounds, err);
    *box = (struct area){bounds[0].x, bounds[0].y, bounds[1].x - bounds[0].x,
                         bounds[1].y - bounds[0].y};
    if (ok && (box->width <= 0 || box->height <= 0))
        ok = error_set(err, ERROR_SCRIPT, "%s has no area", element.label);
    element_release(&element);
    return ok;
}

/* Edges are rounded, as the browser paints them. */
static struct area in_document(struct area box, const struct view *view)
{
    double x = view->visible.x + box.x;
    double y = view->visible.y + box.y;
    double left = fmax(0, round(x));
    double top = fmax(0, round(y));
    return (struct area){left, top, fmax(1, round(x + box.width) - left),
                         fmax(1, round(y + box.height) - top)};
}

static bool take(struct verb_call *call, bool of_element, struct outfile *out,
                 struct dimensions *size, struct error *err)
{
    const struct reader_options *options = call->options;
    struct cdp_session window = verb_window(call).session;
    struct area box = {0};
    struct view view;
    if ((of_element && !measure_element(call, options->target, &box, err)) ||
        !screenshot_measure(&window, call->wait, &view, err))
        return false;
    struct area area = of_element           ? in_document(box, &view)
                       : options->full_page ? view.document
                                            : view.visible;
    double width = area.width * view.scale;
    double zoom = options->max_width && width > options->max_width
                      ? (options->max_width - ROUNDING_MARGIN) / width
                      : 1;
    return screenshot_take(&window, &view, area, zoom, out, size, err);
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
