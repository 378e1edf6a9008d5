#include "capture/sources/clock_recorder.h"

#include "capture/sources/clock_camera.h"
#include "capture/sources/page_watch.h"
#include "capture/sources/screencast.h"
#include "util/text.h"

/* The pointer's events reach the video on another thread, and must not find their frame gone. */
#define OPEN_FRAMES 3
/* How far the page may run ahead of the encoder. */
#define LEAD_FRAMES 30
#define LAST_PICTURE_US (3 * SECOND_US)

struct clock_recorder {
    struct page *page;
    struct video *video;
    struct fine_screen *screen;
    struct page_watch *watch;
    struct clock_camera *camera;
    struct target window;
    struct cancel stopping;
    int64_t start_us;
    bool is_pointer_locked;
    bool has_picture;
    size_t lost_count;
};

static void take_window(struct clock_recorder *recorder, struct target window)
{
    recorder->window = window;
    fine_screen_take_window(recorder->screen, &window.session);
    clock_camera_aim(recorder->camera, &window);
}

static void follow_page(struct clock_recorder *recorder, int64_t at_us)
{
    struct target selected = targets_window(page_targets(recorder->page));
    if (!text_equals(selected.session.id, recorder->window.session.id)) {
        take_window(recorder, selected);
        cdp_emit(&selected.session, SCREENCAST_MOVED, "{targetId:%s}", selected.id);
    }
    bool is_locked = page_watch_read(recorder->watch).pointer_locked;
    if (is_locked != recorder->is_pointer_locked)
        video_lock_pointer(recorder->video, at_us, is_locked);
    recorder->is_pointer_locked = is_locked;
}

static bool add_picture(struct clock_recorder *recorder, const struct clock_step *step,
                        struct wait wait)
{
    const struct buffer *image;
    if (!clock_camera_take(recorder->camera, step, wait, &image))
        return false;
    if (image)
        video_add_picture(recorder->video, step->from_us - recorder->start_us, image->data,
                          image->size);
    recorder->has_picture = true;
    return true;
}

static void on_step(void *context, const struct clock_step *step)
{
    struct clock_recorder *recorder = context;
    struct wait wait = {INT64_MAX, &recorder->stopping};
    int64_t at_us = step->from_us - recorder->start_us;
    int64_t frame_us = step->to_us - step->from_us;
    follow_page(recorder, at_us);
    if (!add_picture(recorder, step, wait) && wait_check(wait, NULL))
        recorder->lost_count++;
    if (step->samples)
        video_add_samples(recorder->video, at_us, step->samples, step->sample_count);
    video_advance(recorder->video, at_us - OPEN_FRAMES * frame_us);
    if (recorder->has_picture)
        video_await_encoder(recorder->video, at_us - LEAD_FRAMES * frame_us, wait);
}

struct clock_recorder *clock_recorder_start(struct page *page, struct video *video,
                                            const struct run_options *options, bool has_sound,
                                            struct fine_screen *screen, int64_t *start_us)
{
    struct clock_recorder *recorder = xalloc(sizeof *recorder);
    *recorder = (struct clock_recorder){
        .page = page,
        .video = video,
        .screen = screen,
        .watch = page_watch_start(page),
        .camera = clock_camera_new(page, options),
    };
    take_window(recorder, targets_window(page_targets(page)));
    struct page_clock *clock = page_clock(page);
    page_clock_enter(clock, wait_for(PAGE_PATIENCE_US));
    *start_us = recorder->start_us = page_clock_now_us(clock);
    page_clock_set_listener(clock, (struct step_listener){.on_step = on_step,
                                                          .context = recorder,
                                                          .fps = video_fps(video),
                                                          .wants_sound = has_sound});
    page_clock_leave(clock);
    return recorder;
}

size_t clock_recorder_stop(struct clock_recorder *recorder)
{
    cancel_request(&recorder->stopping);
    page_clock_set_listener(page_clock(recorder->page), (struct step_listener){0});
    /* A run that fails before any time has passed still shows the page. */
    if (!recorder->has_picture)
        add_picture(recorder,
                    &(struct clock_step){.from_us = recorder->start_us, .change = CHANGE_ANY},
                    wait_for(LAST_PICTURE_US));
    size_t lost_count = recorder->lost_count;
    clock_camera_free(recorder->camera);
    page_watch_end(recorder->watch);
    free(recorder);
    return lost_count;
}
