#include "capture/sources/clock_camera.h"

#include <string.h>
#include <sys/param.h>

#include "capture/page/conditions.h"
#include "capture/sources/screencast.h"
#include "capture/sources/view_size.h"
#include "capture/sources/window_camera.h"
#include "util/base64.h"
#include "util/text.h"

/* A screenshot that a navigation overtakes is never answered. */
#define SCREENSHOT_US (5 * SECOND_US)
#define FRESH_FRAME_US SECOND_US
#define ATTEMPTS 4
#define SHORTEST_PATIENCE_US (60 * MILLISECOND_US)
/* So many changes in a row that no step accounts for are something that moves by itself. */
#define SURPRISES_TO_NOTE 3

struct clock_camera {
    struct page *page;
    const struct run_options *options;
    struct dimensions size; /* of the video */
    struct target window;
    struct window_camera screenshots;
    struct buffer image; /* the last one taken */
    struct buffer next_image;
    bool is_moving;     /* it differed from the one before */
    int64_t usual_us;   /* how long a picture takes */
    int surprise_count; /* of pictures that changed though their step showed no sign of it */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct view_size view;
    struct buffer frame; /* the screencast's latest, in base64 */
    double frame_ms;     /* when it was captured, by the browser's wall clock */
    uint64_t frame_count;
    atomic_bool was_resized;
    bool is_frame_new; /* it has changed since a picture was last taken */
};

static void on_frame(void *context, const struct cdp_event *event)
{
    struct clock_camera *camera = context;
    cdp_send(&event->session, "Page.screencastFrameAck", "{sessionId:%f}",
             json_number(event->params, "sessionId", 0));
    const char *data = json_string(event->params, "data", "");
    double frame_ms = 1000 * json_number(event->params, "metadata.timestamp", 0);
    pthread_mutex_lock(&camera->lock);
    if (screencast_shows_whole_view(&camera->view, event) && frame_ms >= camera->frame_ms) {
        camera->is_frame_new |= !text_equals(data, camera->frame.data);
        buffer_truncate(&camera->frame, 0);
        buffer_puts(&camera->frame, data);
        camera->frame_ms = frame_ms;
        camera->frame_count++;
        pthread_cond_broadcast(&camera->changed);
    }
    pthread_mutex_unlock(&camera->lock);
}

static void on_resize(void *context, const struct cdp_event *event)
{
    struct clock_camera *camera = context;
    screencast_resize_view(&camera->view, event);
    camera->was_resized = true;
}

struct clock_camera *clock_camera_new(struct page *page, const struct run_options *options)
{
    struct clock_camera *camera = xalloc(sizeof *camera);
    *camera = (struct clock_camera){.page = page,
                                    .options = options,
                                    .size = screencast_size(page, options),
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .changed = PTHREAD_COND_INITIALIZER};
    return camera;
}

static void stop_frames(struct clock_camera *camera)
{
    if (camera->window.session.cdp)
        cdp_send(&camera->window.session, "Page.stopScreencast", "{}");
}

static void start_frames(struct clock_camera *camera)
{
    cdp_abandon(screencast_request(camera->options, camera->size, &camera->window.session, 1));
}

void clock_camera_aim(struct clock_camera *camera, const struct target *window)
{
    static const struct cdp_handler handlers[] = {
        {"Page.screencastFrame", on_frame},
        {VIEWPORT_CHANGED, on_resize},
        {0},
    };
    stop_frames(camera);
    cdp_unlisten(window->session.cdp, camera);
    camera->window = *window;
    camera->view = screencast_view(camera->page);
    buffer_truncate(&camera->image, 0);
    cdp_listen(window->session.cdp, window->session.id, handlers, camera);
    start_frames(camera);
}

/* Takes a frame that was captured after `after_ms` and came after the first `*count`. */
static bool await_frame(struct clock_camera *camera, double after_ms, uint64_t *count,
                        struct wait wait)
{
    buffer_truncate(&camera->next_image, 0);
    pthread_mutex_lock(&camera->lock);
    bool ok = true;
    while (ok && (camera->frame_ms < after_ms || camera->frame_count <= *count))
        ok = wait_on(wait, &camera->changed, &camera->lock, NULL);
    if (ok)
        base64_decode(&camera->next_image, camera->frame.data, camera->frame.size);
    *count = camera->frame_count;
    pthread_mutex_unlock(&camera->lock);
    return ok;
}

/* The screencast may repeat the picture before at any time, so only one that differs is the step's.
 * Both kinds of picture are compressed alike. */
static bool take_quickly(struct clock_camera *camera, const struct clock_step *step,
                         struct wait wait)
{
    wait = wait_within(wait, MAX(SHORTEST_PATIENCE_US, 4 * camera->usual_us));
    for (uint64_t count = 0; await_frame(camera, step->drawn_at_ms, &count, wait);) {
        if (!buffer_equals(&camera->next_image, &camera->image))
            return true;
    }
    return false;
}

/* A new screencast begins with the window's picture as it is, without any native popup. */
static bool take_fresh_frame(struct clock_camera *camera, struct wait wait)
{
    if (!window_camera_take(&camera->screenshots, &camera->window, "jpeg", 0, wait, NULL) ||
        !cdp_call(&camera->window.session, wait, NULL, NULL, "Page.stopScreencast", "{}"))
        return false;
    pthread_mutex_lock(&camera->lock);
    uint64_t count = camera->frame_count;
    camera->frame_ms = 0;
    pthread_mutex_unlock(&camera->lock);
    start_frames(camera);
    if (await_frame(camera, 0, &count, wait_within(wait, FRESH_FRAME_US)))
        return true;
    /* Now and then none comes while nothing changes, and then the last one still holds. */
    count = 0;
    return await_frame(camera, 0, &count, wait);
}

/* Only in this does a screenshot's JPEG differ from a frame's. */
static void drop_colour_profile(struct buffer *jpeg)
{
    enum {
        MARKER = 0xff,
        APP0 = 0xe0,
        APP2 = 0xe2
    };
    unsigned char *bytes = (unsigned char *)jpeg->data;
    for (size_t at = 2; at + 4 <= jpeg->size && bytes[at] == MARKER && bytes[at + 1] >= APP0;) {
        size_t end = MIN(at + 2 + (bytes[at + 2] << 8 | bytes[at + 3]), jpeg->size);
        if (bytes[at + 1] == APP2) {
            memmove(bytes + at, bytes + end, jpeg->size - end);
            buffer_truncate(jpeg, jpeg->size - (end - at));
        } else {
            at = end;
        }
    }
}

static bool take_screenshot(struct clock_camera *camera, struct wait wait)
{
    buffer_truncate(&camera->next_image, 0);
    bool ok = window_camera_take(&camera->screenshots, &camera->window,
                                 screencast_format(camera->options),
                                 screencast_quality(camera->options), wait, &camera->next_image);
    drop_colour_profile(&camera->next_image);
    return ok;
}

static bool take_surely(struct clock_camera *camera, const struct clock_step *step,
                        struct wait wait)
{
    const struct run_options *options = camera->options;
    /* No mask covers a popup. And only frames are fitted to the video's size. */
    bool needs_frame = (step->has_popup && (options->masks.count || options->evidence)) ||
                       options->record_scale < 1 || camera->was_resized;
    for (int attempt = 0; attempt < ATTEMPTS && wait_check(wait, NULL); attempt++) {
        struct wait patience = wait_within(wait, SCREENSHOT_US << attempt);
        if ((needs_frame ? take_fresh_frame : take_screenshot)(camera, patience))
            return true;
    }
    return false;
}

/* Whether the screencast has shown something other than the last picture taken. */
static bool take_news(struct clock_camera *camera)
{
    pthread_mutex_lock(&camera->lock);
    bool is_new = camera->is_frame_new;
    if (is_new)
        base64_decode(&camera->next_image, camera->frame.data, camera->frame.size);
    camera->is_frame_new = false;
    pthread_mutex_unlock(&camera->lock);
    is_new = is_new && !buffer_equals(&camera->next_image, &camera->image);
    buffer_truncate(&camera->next_image, 0);
    return is_new;
}

static void count_surprise(struct clock_camera *camera, const struct clock_step *step)
{
    if (step->change > CHANGE_UNLIKELY)
        camera->surprise_count = 0;
    else if (camera->is_moving && step->change == CHANGE_NONE &&
             ++camera->surprise_count == SURPRISES_TO_NOTE)
        page_clock_note_unfollowed(page_clock(camera->page),
                                   "something that moves by itself, such as an animated image");
}

bool clock_camera_take(struct clock_camera *camera, const struct clock_step *step, struct wait wait,
                       const struct buffer **image)
{
    *image = NULL;
    buffer_truncate(&camera->next_image, 0);
    bool may_have_changed = step->change > CHANGE_UNLIKELY || !camera->image.size ||
                            (step->change == CHANGE_UNLIKELY && camera->is_moving);
    if (!may_have_changed && !take_news(camera))
        return true;

    int64_t began_us = clock_now_us();
    /* If nothing has changed no frame comes, so it is awaited only while things move. */
    bool expects_frame = step->change == CHANGE_IN_ONE_FRAME && camera->is_moving;
    if (!expects_frame || !take_quickly(camera, step, wait)) {
        began_us = clock_now_us();
        if (!take_surely(camera, step, wait))
            return false;
    }
    camera->usual_us = (camera->usual_us + clock_now_us() - began_us) / 2;
    camera->is_moving = !buffer_equals(&camera->next_image, &camera->image);
    count_surprise(camera, step);
    struct buffer before = camera->image;
    camera->image = camera->next_image;
    camera->next_image = before;
    *image = camera->is_moving ? &camera->image : NULL;
    return true;
}

void clock_camera_free(struct clock_camera *camera)
{
    stop_frames(camera);
    cdp_unlisten(page_cdp(camera->page), camera);
    window_camera_close(&camera->screenshots);
    buffer_free(&camera->image);
    buffer_free(&camera->next_image);
    buffer_free(&camera->frame);
    free(camera);
}
