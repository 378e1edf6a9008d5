/* --record: a window's frames and sound, in a video as long as the run. */
#include <math.h>

#include "capture/sources/audio_service.h"
#include "capture/sources/clock_recorder.h"
#include "capture/sources/screencast.h"
#include "capture/sources/source.h"
#include "capture/sources/tab_audio.h"
#include "util/json_value.h"
#include "util/text.h"

/* Below this, a track holds only the codec's own noise. */
#define SILENCE 0.001
/* A whole track ends some 20 ms before it was stopped. */
#define MISSED_SOUND_US (100 * MILLISECOND_US)

struct recorder {
    struct capture *capture;
    const char *path;
    struct video *video;
    struct fine_screen *screen;
    struct screencast *screencast;
    struct tab_audio *audio;
    struct clock_recorder *steps; /* on the virtual clock, in place of those two */
    bool withholds_sound;         /* for the sake of a browser that is not ours */
    size_t lost_frames;
    int64_t lost_sound_us;
    int64_t sound_stop_us; /* on the video's clock */
    struct error sound_failure;
};

static const char *recorder_path(const struct capture *capture)
{
    return capture->run->record;
}

static bool recorder_open(void *self, struct capture *capture, struct source_file file,
                          struct error *err)
{
    struct recorder *recorder = self;
    struct video_config config = {.path = file.path,
                                  .fps = capture->run->record_fps,
                                  .quality = capture->run->record_quality,
                                  .keeps_sheet = capture->run->evidence,
                                  .window_us =
                                      capture->is_rolling ? capture->run->keep_last_us : 0};
    *recorder = (struct recorder){capture, file.shown, video_open(&config, err)};
    capture->video = recorder->video;
    return recorder->video;
}

static bool is_stepped(const struct recorder *recorder)
{
    return page_clock_is_virtual(page_clock(recorder->capture->page));
}

/* Recording sound can crash a browser in ways that we cannot all prevent: see audio_service.h. */
static bool wants_sound(struct recorder *recorder)
{
    const struct run_options *run = recorder->capture->run;
    const struct page_options *page = page_options(recorder->capture->page);
    if (!run->record_audio || !video_takes_sound(recorder->video))
        return false;
    recorder->withholds_sound = !is_stepped(recorder) &&
                                (page->browser_ws_endpoint || page->external_tab) &&
                                !run->record_audio_given;
    return !recorder->withholds_sound;
}

static void recorder_prepare(void *self, struct wait wait)
{
    struct recorder *recorder = self;
    struct target window = targets_window(page_targets(recorder->capture->page));
    if (wants_sound(recorder) && !is_stepped(recorder))
        audio_service_wake(&window, wait);
}

/* A tab that we have attached to stays on its screen, and is as fine as that is. */
static void add_fine_screen(struct recorder *recorder, struct wait wait)
{
    struct capture *capture = recorder->capture;
    double scale = screencast_scale(capture->page, capture->run);
    if (scale <= 1)
        return;
    if (!page_options(capture->page)->attach)
        recorder->screen =
            fine_screen_add(capture->page, scale, wait_within(wait, PAGE_PATIENCE_US), NULL);
    if (!recorder->screen)
        log_queue_write(
            capture->log_queue, LINE_NOTE,
            "this window is drawn only as finely as its screen is; if that is less than "
            "%g pixels to a CSS pixel, the video is enlarged and no sharper",
            scale);
}

static bool start_stepped(struct recorder *recorder, struct wait wait, struct error *err)
{
    struct capture *capture = recorder->capture;
    struct dimensions size = screencast_size(capture->page, capture->run);
    video_set_scale(recorder->video, screencast_scale(capture->page, capture->run));
    video_keep_pace(recorder->video);
    if (!video_start(recorder->video, size.width, size.height, wants_sound(recorder), err))
        return false;
    add_fine_screen(recorder, wait);
    recorder->steps =
        clock_recorder_start(capture->page, recorder->video, capture->run, wants_sound(recorder),
                             recorder->screen, &capture->start_us);
    return true;
}

static bool recorder_start(void *self, struct wait wait, struct error *err)
{
    struct recorder *recorder = self;
    if (is_stepped(recorder))
        return start_stepped(recorder, wait, err);
    struct capture *capture = recorder->capture;
    struct target window = targets_window(page_targets(capture->page));
    struct dimensions size = screencast_size(capture->page, capture->run);
    if (wants_sound(recorder))
        recorder->audio =
            tab_audio_start(&window, wait_within(wait, PAGE_PATIENCE_US), &recorder->sound_failure);
    video_set_scale(recorder->video, screencast_scale(capture->page, capture->run));
    if (!video_start(recorder->video, size.width, size.height, recorder->audio, err))
        return false;
    add_fine_screen(recorder, wait);
    recorder->screencast =
        screencast_new(capture->page, recorder->video, capture->run, recorder->screen);
    if (!screencast_start(recorder->screencast, wait, &capture->start_us, err))
        return false;
    if (recorder->audio)
        tab_audio_feed(recorder->audio, recorder->video, capture->start_us);
    return true;
}

static bool recorder_check(void *self, struct error *err)
{
    return video_check(((struct recorder *)self)->video, err);
}

static void recorder_stop(void *self)
{
    struct recorder *recorder = self;
    if (recorder->steps)
        recorder->lost_frames = clock_recorder_stop(recorder->steps);
    if (recorder->screencast)
        recorder->lost_frames = screencast_stop(recorder->screencast, recorder->capture->end_us);
    if (recorder->audio) {
        recorder->sound_stop_us = clock_now_us() - recorder->capture->start_us;
        tab_audio_end(recorder->audio, &recorder->lost_sound_us, &recorder->sound_failure);
    }
    fine_screen_remove(recorder->screen);
}

static const char *sound_fault(const struct recorder *recorder, const struct video_stats *stats)
{
    return recorder->sound_failure.code ? recorder->sound_failure.message : stats->audio_fault;
}

static void note_sound_faults(const struct recorder *recorder, const struct video_stats *stats)
{
    struct log_queue *log_queue = recorder->capture->log_queue;
    const char *fault = sound_fault(recorder, stats);
    int64_t early_us = recorder->sound_stop_us - stats->audio_end_us;
    bool is_early = early_us > MISSED_SOUND_US;
    int64_t lost_us = recorder->lost_sound_us + (is_early ? early_us : 0);
    if (!*fault && stats->audio_peak >= SILENCE && lost_us > MISSED_SOUND_US)
        log_queue_write(
            log_queue, LINE_NOTE, "the browser was too busy to record %lld ms of sound, %s",
            (long long)(lost_us / MILLISECOND_US),
            is_early ? "so what came after that is early" : "so the video is silent there");
    if (*fault)
        log_queue_write(log_queue, LINE_NOTE, "%s: %s",
                        stats->has_audio
                            ? "some of the sound may be missing"
                            : "this browser gives no sound, so only the picture was recorded",
                        fault);
}

static void note_limits(const struct recorder *recorder, const struct video_stats *stats)
{
    struct log_queue *log_queue = recorder->capture->log_queue;
    if (stats->lost_chapters)
        log_queue_write(log_queue, LINE_NOTE, "%s has no chapter for %lld of the marks: %s",
                        recorder->path, (long long)stats->lost_chapters,
                        video_takes_sound(recorder->video) ? "there are too many"
                                                           : "a GIF has none");
    if (stats->too_large_for_players)
        log_queue_write(
            log_queue, LINE_NOTE,
            "%dx%d at %d FPS is beyond H.264 level 5.1, so many phones and hardware "
            "decoders will not play it; lower --record-fps, --record-scale or --viewport",
            stats->width, stats->height, stats->fps);
}

static bool is_starved(const struct recorder *recorder, const struct video_stats *stats)
{
    double page_fps = recorder->screencast ? screencast_page_fps(recorder->screencast) : 0;
    return page_fps > 0 && page_fps < stats->fps / 2.0;
}

static void note_summary(const struct recorder *recorder, const struct video_stats *stats)
{
    struct buffer sound = {0};
    if (stats->audio_peak >= SILENCE)
        buffer_printf(&sound, "sound peaking at %.1f dB", 20 * log10(stats->audio_peak));
    else if (stats->has_audio)
        buffer_puts(&sound,
                    *sound_fault(recorder, stats) ? "no sound" : "no sound (the tab was silent)");
    else if (recorder->withholds_sound)
        buffer_puts(&sound, "no sound track (in a browser that tabcap did not start, sound needs "
                            "--record-audio)");
    else
        buffer_puts(&sound, "no sound track");
    if (is_starved(recorder, stats))
        buffer_printf(
            &sound,
            "; the page got only %.0f frames a second, and --clock virtual would give it all %d",
            screencast_page_fps(recorder->screencast), stats->fps);
    log_queue_write(recorder->capture->log_queue, LINE_NOTE,
                    "recorded %s (%.2f s, %dx%d, %s): %lld frames at %d FPS, %lld received, %lld "
                    "repeated, %lld dropped; %s",
                    recorder->path, (double)stats->frames / stats->fps, stats->width, stats->height,
                    text_bytes((double)stats->size_bytes).text, (long long)stats->frames,
                    stats->fps, (long long)stats->received_frames,
                    (long long)stats->repeated_frames, (long long)stats->dropped_frames,
                    sound.data);
    buffer_free(&sound);
}

static bool recorder_finish(void *self, cJSON **artifact, struct error *err)
{
    struct recorder *recorder = self;
    const struct capture *capture = recorder->capture;
    struct video_stats stats;
    struct error disk = {0};
    video_check(recorder->video, &disk);
    if (!video_finish(recorder->video, capture->end_us - capture->start_us, &capture->progress,
                      &stats, err))
        return video_kept_unfinished(recorder->video);
    stats.lost_chapters += (int64_t)capture->lost_marks;
    stats.received_frames += (int64_t)recorder->lost_frames;
    stats.dropped_frames += (int64_t)recorder->lost_frames;
    note_sound_faults(recorder, &stats);
    note_limits(recorder, &stats);
    note_summary(recorder, &stats);
    json_set(artifact,
             "width:%d,height:%d,fps:%d,durationMs:%.3f,frames:%lld,receivedFrames:%lld,"
             "repeatedFrames:%lld,droppedFrames:%lld,hasAudio:%i,audioPeak:%.4f",
             stats.width, stats.height, stats.fps, 1000.0 * (double)stats.frames / stats.fps,
             (long long)stats.frames, (long long)stats.received_frames,
             (long long)stats.repeated_frames, (long long)stats.dropped_frames, stats.has_audio,
             stats.audio_peak < SILENCE ? 0 : stats.audio_peak);
    if (is_starved(recorder, &stats))
        json_set(artifact, "starvedFps:%.1f", screencast_page_fps(recorder->screencast));
    if (!error_forward(err, &disk))
        error_prefix(err, "the video plays, but lacks pictures");
    return true;
}

static void recorder_free(void *self)
{
    struct recorder *recorder = self;
    screencast_free(recorder->screencast);
    video_free(recorder->video);
}

const struct source_type recorder_source = {
    .name = "record",
    .lease = "the recorder",
    .kept = &kept_video_source,
    .last_paints = 1,
    .size = sizeof(struct recorder),
    .path = recorder_path,
    .open = recorder_open,
    .prepare = recorder_prepare,
    .start = recorder_start,
    .check = recorder_check,
    .stop = recorder_stop,
    .finish = recorder_finish,
    .free = recorder_free,
};
