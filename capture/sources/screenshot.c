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
#define TILE_WAIT_US (30 * SECOND_US)
#define MAX_WIDTH 16384
#define MAX_HEIGHT 1000000
/* Tiles of a multiple of this many CSS pixels meet on a device pixel at the usual scales. */
#define TILE_STEP 40
/* Keeps a product that should be whole from being rounded up by one. */
#define ROUNDING_MARGIN 1e-6

struct picture {
    const struct screenshot_request *request;
    struct area visible; /* from the document's corner */
    bool document_fits;
    double device_scale; /* device pixels to a CSS pixel, with the page's zoom left out */
    double page_zoom;    /* below 1 where a phone shows a page that was made for a desktop */
    double scale;        /* pixels of the picture to a CSS pixel */
    struct area subject;
    struct scroll_capture *scrolling; /* NULL if the subject is what is visible */
};

struct outfile *screenshot_open_file(const char *path, struct error *err)
{
    if (text_has_extension(path, ".jpg") || text_has_extension(path, ".jpeg") ||
        text_has_extension(path, ".webp")) {
        error_set(err, ERROR_USAGE, "a screenshot is a PNG, so %s should end in .png", path);
        return NULL;
    }
    return outfile_open(path, OUTFILE_PLAIN, err);
}

static bool measure(struct picture *picture, struct error *err)
{
    const struct screenshot_request *request = picture->request;
    const struct cdp_session *window = &request->window.session;
    struct cdp_request *asked =
        cdp_begin(window, "Runtime.evaluate",
                  "{expression:'({scale: devicePixelRatio, width: innerWidth, height: "
                  "innerHeight})',returnByValue:true}");
    cJSON *layout;
    cJSON *inner;
    bool ok = cdp_call(window, request->wait, &layout, err, "Page.getLayoutMetrics", "{}");
    ok = cdp_await(asked, request->wait, &inner, err) && ok;
    picture->device_scale = json_number(inner, "result.value.scale", 1);
    picture->page_zoom = json_number(layout, "cssVisualViewport.scale", 1);
    struct area visible = {json_number(layout, "cssVisualViewport.pageX", 0),
                           json_number(layout, "cssVisualViewport.pageY", 0),
                           json_number(inner, "result.value.width", 1),
                           json_number(inner, "result.value.height", 1)};
    if (picture->page_zoom != 1) {
        visible.width = json_number(layout, "cssVisualViewport.clientWidth", 1);
        visible.height = json_number(layout, "cssVisualViewport.clientHeight", 1);
    }
    picture->subject = picture->visible = visible;
    picture->document_fits = json_number(layout, "cssContentSize.width", 0) < visible.width + 1 &&
                             json_number(layout, "cssContentSize.height", 0) < visible.height + 1;
    cJSON_Delete(layout);
    cJSON_Delete(inner);
    return ok;
}

/* With a NULL `clip`, takes just what is visible, which disturbs nothing. */
static bool capture_png(const struct picture *picture, const struct area *clip, struct buffer *png,
                        struct error *err)
{
    struct buffer params = {0};
    json_write(&params, "{format:'png',optimizeForSpeed:%i", clip != NULL);
    if (clip)
        json_write(&params, ",clip:{x:%f,y:%f,width:%f,height:%f,scale:%f}", clip->x, clip->y,
                   clip->width, clip->height, picture->scale / picture->device_scale);
    cJSON *result;
    bool ok = cdp_call(&picture->request->window.session, wait_for(TILE_WAIT_US), &result, err,
                       "Page.captureScreenshot", "%p}", params.data);
    const char *data = json_string(result, "data", "");
    buffer_truncate(png, 0);
    base64_decode(png, data, strlen(data));
    cJSON_Delete(result);
    buffer_free(&params);
    return ok;
}

static double pixels(const struct picture *picture, double css_pixels)
{
    return ceil(css_pixels * picture->scale - ROUNDING_MARGIN);
}

static double tile_length(double shown, double left)
{
    if (shown >= left)
        return left;
    return shown >= TILE_STEP ? floor(shown / TILE_STEP) * TILE_STEP : shown;
}

/* Takes the tile at the corner of `part`, and makes `part` the size that it had. A tile that is not
 * the first of its band has the height of `part`. */
static bool add_tile(const struct picture *picture, struct area *part,
                     struct png_stitcher *stitcher, struct error *err)
{
    struct area clip = {picture->visible.x + part->x, picture->visible.y + part->y, part->width,
                        part->height};
    if (picture->scrolling && !scroll_capture_show(picture->scrolling, *part, &clip, err))
        return false;
    double band_rows = BAND_PIXELS / (picture->subject.width * picture->scale * picture->scale);
    if (part->x == 0)
        part->height = tile_length(fmin(clip.height, fmax(1, floor(band_rows))), part->height);
    clip.height = part->height;
    clip.width = part->width = tile_length(clip.width, part->width);
    int columns = (int)(pixels(picture, part->x + part->width) - pixels(picture, part->x));
    int rows = (int)(pixels(picture, part->y + part->height) - pixels(picture, part->y));
    if (columns == 0 || rows == 0)
        return true;
    /* Chromium never answers for a picture of less than a pixel. */
    clip.width = fmax(clip.width, ceil(1 / picture->scale));
    clip.height = fmax(clip.height, ceil(1 / picture->scale));
    struct buffer png = {0};
    bool ok = capture_png(picture, &clip, &png, err) &&
              png_stitcher_add(stitcher, png.data, png.size, columns, rows, err);
    buffer_free(&png);
    return ok;
}

static bool stitch(const struct picture *picture, struct outfile *out, struct dimensions size,
                   struct error *err)
{
    struct png_stitcher *stitcher = png_stitcher_new(out, size.width, size.height, err);
    struct area subject = picture->subject;
    struct area part = {0};
    bool ok = stitcher;
    while (ok && part.y < subject.height) {
        part.width = subject.width - part.x;
        if (part.x == 0)
            part.height = subject.height - part.y;
        ok = add_tile(picture, &part, stitcher, err);
        part.x += part.width;
        if (part.x >= subject.width)
            part = (struct area){.y = part.y + part.height};
    }
    ok = ok && png_stitcher_finish(stitcher, err);
    png_stitcher_free(stitcher);
    return ok;
}

static bool choose_size(struct picture *picture, struct dimensions *size, struct error *err)
{
    int max_width = picture->request->max_width;
    picture->scale = picture->device_scale * picture->page_zoom;
    if (max_width && pixels(picture, picture->subject.width) > max_width)
        picture->scale = max_width / picture->subject.width;
    double width = pixels(picture, picture->subject.width);
    double height = pixels(picture, picture->subject.height);
    if (picture->request->element && (width < 1 || height < 1))
        return error_set(err, ERROR_SCRIPT, "no scrolling brings the element into view");
    if (!(width >= 1 && width <= MAX_WIDTH && height >= 1 && height <= MAX_HEIGHT))
        return error_set(err, ERROR_BROWSER,
                         "a screenshot can be up to %dx%d pixels, not %.0fx%.0f", MAX_WIDTH,
                         MAX_HEIGHT, width, height);
    *size = (struct dimensions){(int)width, (int)height};
    return true;
}

static bool begin_scrolling(struct picture *picture, struct error *err)
{
    const struct screenshot_request *request = picture->request;
    struct framed_node document = {.session = request->window.session};
    memcpy(document.frame_id, request->window.id, CDP_ID_SIZE);
    picture->scrolling = scroll_capture_begin(
        &request->window, request->element ? request->element : &document,
        request->element ? request->element_depth : 1, request->wait.cancel, err);
    if (!picture->scrolling || !scroll_capture_measure(picture->scrolling, &picture->subject, err))
        return false;
    /* The browser's own box is also right where a frame is turned or mirrored. */
    if (request->element_depth > 1 && scroll_capture_fits(picture->scrolling)) {
        struct area box = request->element_box;
        picture->subject = picture->visible =
            (struct area){round(picture->visible.x + box.x), round(picture->visible.y + box.y),
                          round(box.width), round(box.height)};
        scroll_capture_end(picture->scrolling);
        picture->scrolling = NULL;
    }
    return true;
}

static bool take_visible(const struct picture *picture, struct outfile *out, struct error *err)
{
    struct buffer png = {0};
    bool ok = capture_png(picture, NULL, &png, err) && outfile_drain(out, &png, err);
    buffer_free(&png);
    return ok;
}

bool screenshot_take(const struct screenshot_request *request, struct outfile *out,
                     struct dimensions *size, struct error *err)
{
    struct picture picture = {.request = request};
    if (!measure(&picture, err) || !choose_size(&picture, size, err))
        return false;
    bool scrolls = request->element || (request->full_page && !picture.document_fits);
    if (!scrolls && picture.scale == picture.device_scale * picture.page_zoom)
        return take_visible(&picture, out, err);
    cdp_emit(&request->window.session, VIEW_DISTURBED, "{disturbed:true}");
    bool ok = (!scrolls || (begin_scrolling(&picture, err) && choose_size(&picture, size, err))) &&
              stitch(&picture, out, *size, err);
    scroll_capture_end(picture.scrolling);
    cdp_emit(&request->window.session, VIEW_DISTURBED, "{disturbed:false}");
    return ok;
}

/* --screenshot: the full page, as the script left it. */

#define GLANCE_US (3 * SECOND_US)

struct screenshot {
    struct capture *capture;
    struct outfile *out;
    struct dimensions size;
    struct error missed; /* why there is none, where that is no failure */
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
    const struct capture *capture = screenshot->capture;
    /* A page whose last minute is saved may be in someone's hands, so it is not scrolled. That it
     * hangs or has crashed may be the very bug, and is no failure of the save. */
    bool is_glance = capture->rolling && !capture->run->screenshot;
    struct screenshot_request request = {
        .window = targets_window(page_targets(capture->page)),
        .full_page = !is_glance,
        .wait = wait_for(is_glance ? GLANCE_US : PAGE_PATIENCE_US),
    };
    if (screenshot_take(&request, screenshot->out, &screenshot->size,
                        is_glance ? &screenshot->missed : err))
        return true;
    /* A bundle writes the video's last frame to this path instead. */
    outfile_free(screenshot->out);
    screenshot->out = NULL;
    return false;
}

static bool screenshot_finish(void *self, cJSON **artifact, struct error *err)
{
    struct screenshot *screenshot = self;
    if (screenshot->missed.code) {
        log_queue_write(screenshot->capture->log_queue, LINE_NOTE,
                        "the page gave no screenshot: %s", screenshot->missed.message);
        return false;
    }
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
