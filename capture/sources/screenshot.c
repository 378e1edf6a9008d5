#include "capture/sources/screenshot.h"

#include <math.h>
#include <string.h>

#include "capture/sources/screencast.h"
#include "capture/sources/source.h"
#include "encode/png_stitcher.h"
#include "util/base64.h"
#include "util/json_value.h"
#include "util/json_write.h"
#include "util/text.h"

#define BAND_PIXELS 8e6
#define BAND_ROWS 8000
#define BAND_WAIT_US (30 * SECOND_US)
#define MAX_WIDTH 16384
#define MAX_HEIGHT 1000000
/* Bands of a multiple of this many CSS pixels meet on a device pixel at the usual scales. */
#define BAND_STEP 40

struct outfile *screenshot_open_file(const char *path, struct error *err)
{
    if (text_has_extension(path, ".jpg") || text_has_extension(path, ".jpeg") ||
        text_has_extension(path, ".webp")) {
        error_set(err, ERROR_USAGE, "a screenshot is a PNG, so %s should end in .png", path);
        return NULL;
    }
    return outfile_open(path, OUTFILE_PLAIN, err);
}

bool screenshot_measure(const struct cdp_session *window, struct wait wait, struct view *view,
                        struct error *err)
{
    struct cdp_request *request =
        cdp_begin(window, "Runtime.evaluate",
                  "{expression:'({scale: devicePixelRatio, width: innerWidth, height: "
                  "innerHeight})',returnByValue:true}");
    cJSON *layout;
    cJSON *inner;
    bool ok = cdp_call(window, wait, &layout, err, "Page.getLayoutMetrics", "{}");
    ok = cdp_await(request, wait, &inner, err) && ok;
    view->scale = json_number(inner, "result.value.scale", 1);
    view->visible = (struct area){json_number(layout, "cssLayoutViewport.pageX", 0),
                                  json_number(layout, "cssLayoutViewport.pageY", 0),
                                  json_number(inner, "result.value.width", 1),
                                  json_number(inner, "result.value.height", 1)};
    view->document = (struct area){
        0, 0, fmax(ceil(json_number(layout, "cssContentSize.width", 0)), view->visible.width),
        fmax(ceil(json_number(layout, "cssContentSize.height", 0)), view->visible.height)};
    cJSON_Delete(layout);
    cJSON_Delete(inner);
    return ok;
}

static bool contains(struct area outer, struct area inner)
{
    return inner.x >= outer.x && inner.y >= outer.y &&
           inner.x + inner.width <= outer.x + outer.width &&
           inner.y + inner.height <= outer.y + outer.height;
}

/* With a NULL `clip`, takes just what is visible, which disturbs nothing. */
static bool capture_png(const struct cdp_session *window, const struct area *clip, double zoom,
                        bool beyond, struct buffer *png, struct error *err)
{
    struct buffer params = {0};
    json_write(&params, "{format:'png',optimizeForSpeed:%i,captureBeyondViewport:%i", clip != NULL,
               beyond);
    if (clip)
        json_write(&params, ",clip:{x:%f,y:%f,width:%f,height:%f,scale:%f}", clip->x, clip->y,
                   clip->width, clip->height, zoom);
    cJSON *result;
    bool ok = cdp_call(window, wait_for(BAND_WAIT_US), &result, err, "Page.captureScreenshot",
                       "%p}", params.data);
    const char *data = json_string(result, "data", "");
    buffer_truncate(png, 0);
    base64_decode(png, data, strlen(data));
    cJSON_Delete(result);
    buffer_free(&params);
    return ok;
}

static bool stitch(const struct cdp_session *window, const struct view *view, struct area area,
                   double zoom, struct png_stitcher *stitcher, struct error *err)
{
    double scale = view->scale * zoom;
    double rows = fmin(BAND_ROWS, BAND_PIXELS / (area.width * scale));
    double step = fmax(1, floor(rows / scale / BAND_STEP)) * BAND_STEP;
    bool beyond = !contains(view->visible, area);
    struct buffer png = {0};
    bool ok = true;
    cdp_emit(window, VIEW_DISTURBED, "{disturbed:true}");
    for (int band = 0; ok && band * step < area.height; band++) {
        double top = band * step;
        double bottom = fmin(top + step, area.height);
        struct area clip = {area.x, area.y + top, area.width, bottom - top};
        ok = capture_png(window, &clip, zoom, beyond, &png, err) &&
             png_stitcher_add(stitcher, png.data, png.size,
                              (int)(ceil(bottom * scale) - ceil(top * scale)), err);
    }
    cdp_emit(window, VIEW_DISTURBED, "{disturbed:false}");
    buffer_free(&png);
    return ok && png_stitcher_finish(stitcher, err);
}

bool screenshot_take(const struct cdp_session *window, const struct view *view, struct area area,
                     double zoom, struct outfile *out, struct dimensions *size, struct error *err)
{
    double width = ceil(area.width * view->scale * zoom);
    double height = ceil(area.height * view->scale * zoom);
    if (!(width >= 1 && width <= MAX_WIDTH && height >= 1 && height <= MAX_HEIGHT))
        return error_set(err, ERROR_BROWSER,
                         "a screenshot can be up to %dx%d pixels, not %.0fx%.0f", MAX_WIDTH,
                         MAX_HEIGHT, width, height);
    *size = (struct dimensions){(int)width, (int)height};
    if (zoom == 1 && contains(view->visible, area) && contains(area, view->visible)) {
        struct buffer png = {0};
        bool ok = capture_png(window, NULL, 1, false, &png, err) && outfile_drain(out, &png, err);
        buffer_free(&png);
        return ok;
    }
    struct png_stitcher *stitcher = png_stitcher_new(out, size->width, size->height, err);
    bool ok = stitcher && stitch(window, view, area, zoom, stitcher, err);
    png_stitcher_free(stitcher);
    return ok;
}

/* --screenshot: the full page, as the script left it. */

struct screenshot {
    struct capture *capture;
    struct outfile *out;
    struct dimensions size;
};

static const char *screenshot_path(const struct capture *capture)
{
    return capture->run->screenshot;
}

static bool screenshot_open(void *self, struct capture *capture, struct source_file file,
                            struct error *err)
{
    struct screenshot *screenshot = self;
    *screenshot = (struct screenshot){capture, screenshot_open_file(file.path, err)};
    return screenshot->out;
}

static bool screenshot_collect(void *self, struct error *err)
{
    struct screenshot *screenshot = self;
    struct cdp_session window = page_session(screenshot->capture->page);
    struct view view;
    return screenshot_measure(&window, wait_for(PAGE_PATIENCE_US), &view, err) &&
           screenshot_take(&window, &view, view.document, 1, screenshot->out, &screenshot->size,
                           err);
}

static bool screenshot_finish(void *self, cJSON **artifact, struct error *err)
{
    struct screenshot *screenshot = self;
    json_set(artifact, "width:%d,height:%d", screenshot->size.width, screenshot->size.height);
    return outfile_finish(screenshot->out, err);
}

static void screenshot_free(void *self)
{
    outfile_free(((struct screenshot *)self)->out);
}

const struct source_type screenshot_source = {
    .name = "screenshot",
    .size = sizeof(struct screenshot),
    .path = screenshot_path,
    .open = screenshot_open,
    .collect = screenshot_collect,
    .finish = screenshot_finish,
    .free = screenshot_free,
};
