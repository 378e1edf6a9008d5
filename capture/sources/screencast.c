#include "capture/sources/screencast.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "capture/page/conditions.h"
#include "capture/sources/frame_pace.h"
#include "capture/sources/page_watch.h"
#include "capture/sources/window_camera.h"
#include "util/base64.h"
#include "util/queue.h"
#include "util/text.h"
#include "util/thread.h"

#define BACKLOG_BYTES ((size_t)64 << 20)
/* Under load frames arrive out of order, and up to 0.4 s late. */
#define LATENESS_US (500 * MILLISECOND_US)
/* On a slow link they also queue behind each other. */
#define REMOTE_LATENESS_US (3 * SECOND_US)
#define IDLE_US (25 * MILLISECOND_US)
#define PICTURE_US (3 * SECOND_US)
#define MAX_DEVICE_SCALE 2
#define CLOCK_AGE_US (60 * SECOND_US)

/* Of the pictures on their way to the encoder. Below 96, small text is softer than the video could
 * show it; above, the browser's work grows faster than the gain. */
static const int JPEG_QUALITY[] = {
    [VIDEO_QUALITY_LOW] = 85,
    [VIDEO_QUALITY_MEDIUM] = 96,
    [VIDEO_QUALITY_HIGH] = 99,
    [VIDEO_QUALITY_LOSSLESS] = 100,
};

struct frame {
    int64_t painted_us;
    int64_t received_us;
    size_t length;
    char base64[];
};

struct screencast {
    struct page *page;
    struct video *video;
    const struct run_options *options;
    struct dimensions size; /* of the video, into which a window of another size is fitted */
    struct fine_screen *screen;
    struct page_watch *watch;
    struct queue *frames;
    struct thread feeder;
    int64_t start_us;
    atomic_bool stopping;
    _Atomic int64_t end_us;
    _Atomic int64_t newest_us; /* when the latest frame so far was painted */

    /* Only handlers touch these. */
    int64_t disturbed_until_us;
    struct view_size view;

    /* The feeder's, while it runs. */
    struct target window;
    struct frame_pace pace;
    struct window_camera camera;
    struct buffer image;
    struct page_state state;
    struct buffer popup_image; /* taken, but not yet known to be fit for showing */
    int64_t popup_image_us;
    struct frame *last; /* the newest of those that were painted after the end */
};

double screencast_scale(const struct page *page, const struct run_options *options)
{
    struct page_options now = conditions_current(page_conditions(page));
    return now.device && !options->record_scale_given
               ? fmin(now.device_scale_factor, MAX_DEVICE_SCALE)
               : options->record_scale;
}

struct dimensions screencast_size(const struct page *page, const struct run_options *options)
{
    struct dimensions size = conditions_current(page_conditions(page)).viewport;
    double scale = screencast_scale(page, options);
    return (struct dimensions){MAX(1, (int)lround(size.width * scale)),
                               MAX(1, (int)lround(size.height * scale))};
}

const char *screencast_format(const struct run_options *options)
{
    return options->record_quality == VIDEO_QUALITY_LOSSLESS ? "png" : "jpeg";
}

int screencast_quality(const struct run_options *options)
{
    return JPEG_QUALITY[options->record_quality];
}

/* With `sendLastFrame`, a frame that comes while too many are unanswered is kept for later. */
struct cdp_request *screencast_request(const struct run_options *options, struct dimensions size,
                                       const struct cdp_session *window, int every_nth)
{
    return cdp_begin(window, "Page.startScreencast",
                     "{format:%s,quality:%d,maxWidth:%d,maxHeight:%d,everyNthFrame:%d,"
                     "maxFramesInFlight:8,sendLastFrame:true}",
                     screencast_format(options), screencast_quality(options), size.width,
                     size.height, every_nth);
}

struct view_size screencast_view(const struct page *page)
{
    const struct page_options *options = page_options(page);
    return (struct view_size){.size = options->viewport,
                              .is_fixed = !options->attach,
                              .is_emulated = options->external_tab != NULL};
}

/* Receiving */

static int64_t paint_time(const struct browser_clock *clock, const cJSON *params, int64_t now_us)
{
    double monotonic = json_number(params, "metadata.monotonicTimestamp", 0);
    if (monotonic > 0)
        return browser_clock_arrival_us(clock, (int64_t)(monotonic * SECOND_US));
    /* Older browsers have only the wall clock. */
    double wall = json_number(params, "metadata.timestamp", 0);
    return wall > 0 ? browser_clock_wall_arrival_us(clock, (int64_t)(wall * SECOND_US)) : now_us;
}

bool screencast_shows_whole_view(struct view_size *view, const struct cdp_event *event)
{
    if (view_size_check(view, json_number(event->params, "metadata.deviceWidth", view->size.width),
                        json_number(event->params, "metadata.deviceHeight", view->size.height),
                        clock_now_us()) != VIEW_WRONG)
        return true;
    cdp_send(&event->session, "Emulation.setVisibleSize", "{width:%d,height:%d}", view->size.width,
             view->size.height);
    return false;
}

static void on_frame(void *context, const struct cdp_event *event)
{
    struct screencast *cast = context;
    cdp_send(&event->session, "Page.screencastFrameAck", "{sessionId:%f}",
             json_number(event->params, "sessionId", 0));
    int64_t now_us = clock_now_us();
    int64_t painted_us = paint_time(page_browser_clock(cast->page), event->params, now_us);
    if (painted_us < cast->disturbed_until_us || !screencast_shows_whole_view(&cast->view, event))
        return;
    const char *data = json_string(event->params, "data", "");
    size_t length = strlen(data);
    struct frame *frame = xrealloc(NULL, sizeof *frame + length + 1);
    *frame = (struct frame){painted_us, now_us, length};
    memcpy(frame->base64, data, length + 1);
    queue_push_take(cast->frames, frame, length);
    atomic_store(&cast->newest_us, MAX(atomic_load(&cast->newest_us), painted_us));
}

static void on_disturbance(void *context, const struct cdp_event *event)
{
    struct screencast *cast = context;
    cast->disturbed_until_us = json_bool(event->params, "disturbed") ? INT64_MAX : clock_now_us();
}

void screencast_resize_view(struct view_size *view, const struct cdp_event *event)
{
    view->size = (struct dimensions){(int)json_number(event->params, "width", 0),
                                     (int)json_number(event->params, "height", 0)};
    view->wrong_since_us = 0;
}

static void on_resize(void *context, const struct cdp_event *event)
{
    screencast_resize_view(&((struct screencast *)context)->view, event);
}

static struct cdp_request *request_frames(struct screencast *cast)
{
    return screencast_request(cast->options, cast->size, &cast->window.session,
                              cast->pace.every_nth);
}

/* The browser answers with the window's picture as it is now. */
static void restart(struct screencast *cast)
{
    cdp_send(&cast->window.session, "Page.stopScreencast", "{}");
    cdp_abandon(request_frames(cast));
}

/* Listens first: a still page sends its only frame before the command's reply. */
static struct cdp_request *begin(struct screencast *cast, const struct target *window)
{
    static const struct cdp_handler handlers[] = {
        {"Page.screencastFrame", on_frame},
        {VIEW_DISTURBED, on_disturbance},
        {VIEWPORT_CHANGED, on_resize},
        {0},
    };
    cast->window = *window;
    cast->disturbed_until_us = 0;
    cast->view = screencast_view(cast->page);
    cast->pace = (struct frame_pace){
        .fps = video_fps(cast->video),
        .round_trip_us = 2 * atomic_load(&page_browser_clock(cast->page)->delay_us),
        .every_nth = 1,
    };
    fine_screen_take_window(cast->screen, &window->session);
    cdp_listen(window->session.cdp, window->session.id, handlers, cast);
    return request_frames(cast);
}

static void end(struct screencast *cast)
{
    cdp_send(&cast->window.session, "Page.stopScreencast", "{}");
    cdp_unlisten(page_cdp(cast->page), cast);
}

/* Feeding */

/* Another window may have been selected, or have taken the place of one that closed. */
static void follow_selection(struct screencast *cast)
{
    struct target selected = targets_window(page_targets(cast->page));
    if (text_equals(selected.session.id, cast->window.session.id))
        return;
    end(cast);
    cdp_abandon(begin(cast, &selected));
    cdp_emit(&selected.session, SCREENCAST_MOVED, "{targetId:%s}", selected.id);
}

/* What is painted while the recording ends stands for its last moment. */
static void add_picture(struct screencast *cast, int64_t at_us, const struct buffer *image)
{
    at_us = MIN(at_us, atomic_load(&cast->end_us) - 1);
    video_add_picture(cast->video, at_us - cast->start_us, image->data, image->size);
}

static void add_frame(struct screencast *cast, const struct frame *frame)
{
    buffer_truncate(&cast->image, 0);
    base64_decode(&cast->image, frame->base64, frame->length);
    add_picture(cast, frame->painted_us, &cast->image);
}

/* While a popup is open, single pictures take the place of the frames. Each is shown only once the
 * page has said that the same popup is still open, for another might be a masked one. */
static void photograph_popup(struct screencast *cast)
{
    if (cast->state.popup_seen_us < cast->popup_image_us)
        return;
    if (cast->popup_image.size)
        add_picture(cast, cast->popup_image_us, &cast->popup_image);
    buffer_truncate(&cast->popup_image, 0);
    window_camera_take(&cast->camera, &cast->window, screencast_format(cast->options),
                       screencast_quality(cast->options), wait_for(PICTURE_US), &cast->popup_image);
    cast->popup_image_us = clock_now_us();
}

static void follow_page_state(struct screencast *cast)
{
    struct page_state before = cast->state;
    struct page_state state = cast->state = page_watch_read(cast->watch);
    if (state.pointer_locked != before.pointer_locked)
        video_lock_pointer(cast->video, state.lock_changed_us - cast->start_us,
                           state.pointer_locked);
    if (before.popup_opened_us && state.popup_opened_us != before.popup_opened_us) {
        buffer_truncate(&cast->popup_image, 0);
        restart(cast);
    }
    if (state.popup_opened_us)
        photograph_popup(cast);
}

static void place_frame_take(struct screencast *cast, struct frame *frame)
{
    bool lacks_popup =
        cast->state.popup_opened_us && frame->painted_us >= cast->state.popup_opened_us;
    if (!lacks_popup && frame->painted_us < atomic_load(&cast->end_us)) {
        add_frame(cast, frame);
    } else if (!lacks_popup && (!cast->last || frame->painted_us > cast->last->painted_us)) {
        free(cast->last);
        cast->last = frame;
        return;
    }
    free(frame);
}

static void feed(void *context)
{
    struct screencast *cast = context;
    int64_t lateness_us =
        page_options(cast->page)->browser_ws_endpoint || page_options(cast->page)->external_tab
            ? REMOTE_LATENESS_US
            : LATENESS_US;
    while (!atomic_load(&cast->stopping)) {
        follow_selection(cast);
        follow_page_state(cast);
        int64_t heard_until_us = clock_now_us();
        struct frame *frame = queue_pop(cast->frames, wait_for(IDLE_US));
        if (frame ? frame_pace_add(&cast->pace, frame->painted_us, frame->received_us)
                  : frame_pace_idle(&cast->pace, clock_now_us()))
            restart(cast);
        if (frame) {
            heard_until_us = frame->received_us;
            place_frame_take(cast, frame);
        }
        video_advance(cast->video, MIN(heard_until_us - lateness_us, atomic_load(&cast->end_us)) -
                                       cast->start_us);
    }
}

/* Starting and stopping */

struct screencast *screencast_new(struct page *page, struct video *video,
                                  const struct run_options *options, struct fine_screen *screen)
{
    struct screencast *cast = xalloc(sizeof *cast);
    *cast = (struct screencast){
        .page = page,
        .video = video,
        .options = options,
        .size = screencast_size(page, options),
        .screen = screen,
        .watch = page_watch_start(page),
        .frames = queue_new(BACKLOG_BYTES, free),
        .end_us = INT64_MAX,
    };
    return cast;
}

/* Waits for a frame that was painted after `at_us`. */
static void await_frame(struct screencast *cast, int64_t at_us, struct wait wait)
{
    while (atomic_load(&cast->newest_us) <= at_us && cdp_check(&cast->window.session, NULL) &&
           wait_sleep(wait, 2 * MILLISECOND_US, NULL))
        continue;
}

bool screencast_start(struct screencast *cast, struct wait wait, int64_t *start_us,
                      struct error *err)
{
    struct target window = targets_window(page_targets(cast->page));
    /* Two hosts' clocks drift apart while a page stays open. */
    int64_t measured_us = atomic_load(&page_browser_clock(cast->page)->measured_us);
    if (measured_us && clock_now_us() - measured_us > CLOCK_AGE_US)
        browser_clock_measure(page_browser_clock(cast->page), &window.session,
                              wait_within(wait, PICTURE_US), NULL);
    if (!cdp_await(begin(cast, &window), wait, NULL, err))
        return error_context(err, "starting the screencast");
    await_frame(cast, 0, wait_within(wait, PICTURE_US));
    *start_us = cast->start_us = clock_now_us();
    thread_start(&cast->feeder, "tabcap-frames", feed, cast);
    return true;
}

/* The page reports a popup with a delay, so one may just have opened or closed. */
static void settle_popup(struct screencast *cast)
{
    struct wait wait = wait_for(LATENESS_US + 2 * cast->pace.round_trip_us);
    int64_t began_us = clock_now_us();
    bool is_current;
    do {
        int64_t waiting_us = cast->popup_image_us;
        follow_page_state(cast);
        is_current = waiting_us > began_us && cast->popup_image_us != waiting_us;
    } while (cast->state.popup_opened_us && !is_current && wait_sleep(wait, IDLE_US, NULL));
}

/* A costly page's last change may still be on its way to the screen, and any frame may have been
 * left out. So the browser is made to finish, and is then asked for the picture once more. */
static void fetch_last_picture(struct screencast *cast)
{
    bool has_painted =
        window_camera_take(&cast->camera, &cast->window, "jpeg", 0, wait_for(PICTURE_US), NULL);
    cast->pace.every_nth = 1;
    settle_popup(cast);
    int64_t asked_us = clock_now_us();
    restart(cast);
    await_frame(cast, asked_us, wait_for(has_painted ? PICTURE_US : LATENESS_US));
}

size_t screencast_stop(struct screencast *cast, int64_t end_us)
{
    atomic_store(&cast->end_us, end_us);
    atomic_store(&cast->stopping, true);
    bool has_started = cast->feeder.started;
    thread_join(&cast->feeder);
    if (has_started)
        fetch_last_picture(cast);
    end(cast);
    queue_close(cast->frames);
    for (struct frame *frame; (frame = queue_pop(cast->frames, UNTIL_CLOSED));)
        place_frame_take(cast, frame);
    if (cast->last)
        add_frame(cast, cast->last);
    window_camera_close(&cast->camera);
    page_watch_end(cast->watch);
    return queue_take_dropped(cast->frames);
}

double screencast_page_fps(const struct screencast *cast)
{
    const struct page_state *state = &cast->state;
    if (!state->animating_us || 2 * state->animating_us < cast->end_us - cast->start_us)
        return 0;
    return state->animation_frames * SECOND_US / (double)state->animating_us;
}

void screencast_free(struct screencast *cast)
{
    if (!cast)
        return;
    queue_free(cast->frames);
    buffer_free(&cast->image);
    buffer_free(&cast->popup_image);
    free(cast->last);
    free(cast);
}
