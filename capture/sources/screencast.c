#include "capture/sources/screencast.h"

#include <string.h>
#include <sys/param.h>

#include "util/base64.h"
#include "util/queue.h"
#include "util/text.h"
#include "util/thread.h"

#define BACKLOG_BYTES ((size_t)64 << 20)
/* Under load frames arrive out of order, and up to 0.4 s late. */
#define LATENESS_US (500 * MILLISECOND_US)
/* On a slow link they also queue behind each other. */
#define REMOTE_LATENESS_US (3 * SECOND_US)
#define IDLE_US (50 * MILLISECOND_US)
#define FIRST_FRAME_US (3 * SECOND_US)
#define CLOCK_AGE_US (60 * SECOND_US)
#define LAST_FRAME_US (150 * MILLISECOND_US)

struct frame {
    int64_t painted_us;
    int64_t received_us;
    size_t length;
    char base64[];
};

struct screencast {
    struct page *page;
    struct cdp_session window; /* the feeder's, while it runs */
    struct video *video;
    const struct run_options *options;
    struct queue *frames;
    struct thread feeder;
    int64_t start_us;
    _Atomic int64_t end_us;
    _Atomic int64_t newest_us;  /* when the latest frame so far was painted */
    int64_t disturbed_until_us; /* only handlers touch this */
};

static int64_t paint_time(const struct browser_clock *clock, const cJSON *params, int64_t now_us)
{
    double monotonic = json_number(params, "metadata.monotonicTimestamp", 0);
    if (monotonic > 0)
        return browser_clock_arrival_us(clock, (int64_t)(monotonic * SECOND_US));
    /* Older browsers have only the wall clock. */
    double wall = json_number(params, "metadata.timestamp", 0);
    return wall > 0 ? browser_clock_wall_arrival_us(clock, (int64_t)(wall * SECOND_US)) : now_us;
}

static void on_frame(void *context, const struct cdp_event *event)
{
    struct screencast *cast = context;
    cdp_send(&event->session, "Page.screencastFrameAck", "{sessionId:%f}",
             json_number(event->params, "sessionId", 0));
    int64_t now_us = clock_now_us();
    int64_t painted_us = paint_time(&cast->page->clock, event->params, now_us);
    if (painted_us < cast->disturbed_until_us)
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

/* Listens first: a still page sends its only frame before the command's reply. */
static struct cdp_request *begin(struct screencast *cast)
{
    static const struct cdp_handler handlers[] = {
        {"Page.screencastFrame", on_frame},
        {VIEW_DISTURBED, on_disturbance},
        {0},
    };
    static const int jpeg_quality[] = {[VIDEO_QUALITY_LOW] = 85,
                                       [VIDEO_QUALITY_MEDIUM] = 96,
                                       [VIDEO_QUALITY_HIGH] = 99,
                                       [VIDEO_QUALITY_LOSSLESS] = 100};
    enum video_quality quality = cast->options->record_quality;
    struct dimensions size = cast->page->options->viewport;
    cdp_listen(cast->window.cdp, cast->window.id, handlers, cast);
    return cdp_begin(&cast->window, "Page.startScreencast",
                     "{format:%s,quality:%d,maxWidth:%d,maxHeight:%d,maxFramesInFlight:8}",
                     quality == VIDEO_QUALITY_LOSSLESS ? "png" : "jpeg", jpeg_quality[quality],
                     size.width, size.height);
}

static void end(struct screencast *cast)
{
    cdp_send(&cast->window, "Page.stopScreencast", "{}");
    cdp_unlisten(cast->window.cdp, cast);
}

/* Another window may have been selected, or have taken the place of one that closed. */
static void follow_selection(struct screencast *cast)
{
    struct target selected = targets_window(cast->page->targets);
    if (text_equals(selected.session.id, cast->window.id))
        return;
    end(cast);
    cast->window = selected.session;
    cast->disturbed_until_us = 0;
    cdp_abandon(begin(cast));
    cdp_emit(&cast->window, SCREENCAST_MOVED, "{targetId:%s}", selected.id);
}

static void feed(void *context)
{
    struct screencast *cast = context;
    int64_t lateness_us = cast->page->options->browser_ws_endpoint || cast->page->options->loan
                              ? REMOTE_LATENESS_US
                              : LATENESS_US;
    struct buffer image = {0};
    while (!queue_ended(cast->frames)) {
        follow_selection(cast);
        int64_t heard_until_us = clock_now_us();
        struct frame *frame = queue_pop(cast->frames, wait_for(IDLE_US));
        int64_t end_us = atomic_load(&cast->end_us);
        if (frame)
            heard_until_us = frame->received_us;
        if (frame && frame->painted_us < end_us) {
            buffer_truncate(&image, 0);
            base64_decode(&image, frame->base64, frame->length);
            video_add_picture(cast->video, frame->painted_us - cast->start_us, image.data,
                              image.size);
        }
        free(frame);
        video_advance(cast->video, MIN(heard_until_us - lateness_us, end_us) - cast->start_us);
    }
    buffer_free(&image);
}

struct screencast *screencast_new(struct page *page, struct video *video,
                                  const struct run_options *options)
{
    struct screencast *cast = xalloc(sizeof *cast);
    *cast = (struct screencast){page,
                                page_session(page),
                                video,
                                options,
                                queue_new(BACKLOG_BYTES, free),
                                .end_us = INT64_MAX};
    return cast;
}

/* Waits for a frame that was painted after `at_us`. */
static void await_frame(struct screencast *cast, int64_t at_us, struct wait wait)
{
    struct cdp_session window = page_session(cast->page);
    while (atomic_load(&cast->newest_us) <= at_us && cdp_check(&window, NULL) &&
           wait_sleep(wait, 2 * MILLISECOND_US, NULL))
        continue;
}

bool screencast_start(struct screencast *cast, struct wait wait, int64_t *start_us,
                      struct error *err)
{
    /* Two hosts' clocks drift apart while a page stays open. */
    int64_t measured_us = atomic_load(&cast->page->clock.measured_us);
    if (measured_us && clock_now_us() - measured_us > CLOCK_AGE_US)
        browser_clock_measure(&cast->page->clock, &cast->window, wait_within(wait, FIRST_FRAME_US),
                              NULL);
    if (!cdp_await(begin(cast), wait, NULL, err))
        return error_context(err, "starting the screencast");
    await_frame(cast, 0, wait_within(wait, FIRST_FRAME_US));
    *start_us = cast->start_us = clock_now_us();
    thread_start(&cast->feeder, "tabcap-frames", feed, cast);
    return true;
}

size_t screencast_stop(struct screencast *cast, int64_t end_us)
{
    atomic_store(&cast->end_us, end_us);
    int64_t round_trip_us = 2 * atomic_load(&cast->page->clock.delay_us);
    await_frame(cast, end_us, (struct wait){end_us + LAST_FRAME_US + round_trip_us});
    queue_close(cast->frames);
    thread_join(&cast->feeder);
    end(cast);
    return queue_take_dropped(cast->frames);
}

void screencast_free(struct screencast *cast)
{
    if (!cast)
        return;
    queue_free(cast->frames);
    free(cast);
}
