#include "encode/video.h"

#include <errno.h>
#include <semaphore.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "encode/encoder.h"
#include "encode/mp4_index.h"
#include "encode/overlay.h"
#include "encode/pacer.h"
#include "encode/packet_window.h"
#include "encode/png_writer.h"
#include "encode/sheet.h"
#include "util/platform.h"
#include "util/thread.h"

#define SPOOL_BYTES (INT64_C(1) << 30)

/* Pictures leave this share of the spool to what is small and cannot be done without. */
#define SPOOL_SPARE_SHARE 16

struct worker {
    struct thread thread;
    atomic_bool stopping;
};

struct video {
    struct encoder_config config;
    struct outfile *file;
    int64_t spool_bytes;
    bool keeps_sheet;
    bool keeps_pace;
    bool finished;
    bool kept_unfinished;
    struct thread loader;

    /* The worker shares only these and the spool, and takes no lock. */
    struct worker worker;
    struct worker successor; /* takes the place of a worker that gets too little time */
    sem_t wake;
    atomic_bool failed; /* set after `failure`, which then never changes */
    _Atomic int64_t until_us;
    _Atomic int64_t encoded_us;
    sem_t progress; /* posted after each frame, with `keeps_pace` */

    /* The worker's while it runs. */
    struct encoder *encoder;
    AVPacket *priming;
    struct error failure;

    /* Among those who add. */
    pthread_mutex_t adding;
    int64_t received_count;
    int64_t refused_count;
    struct error picture_refusal;
    struct error sound_refusal;
    struct chapters chapters;
};

/* Loads FFmpeg while the browser starts. video_start reports a failure. */
static void load(void *unused)
{
    (void)unused;
    ffmpeg_load(NULL);
}

struct video *video_open(const struct video_config *config, struct error *err)
{
    if (config->fps < 1 || config->fps > VIDEO_MAX_FPS) {
        error_record(err, ERROR_USAGE, 0, "a video has 1 to %d frames a second, not %d",
                     VIDEO_MAX_FPS, config->fps);
        return NULL;
    }
    const struct video_format *format = video_format_find(config->path, config->quality, err);
    if (!format)
        return NULL;

    struct video *video = xalloc(sizeof *video);
    sem_init(&video->wake, 0, 0);
    sem_init(&video->progress, 0, 0);
    pthread_mutex_init(&video->adding, NULL);
    video->spool_bytes = config->spool_bytes ? config->spool_bytes : SPOOL_BYTES;
    video->keeps_sheet = config->keeps_sheet;
    video->file = outfile_open(config->path, OUTFILE_PLAIN, err);
    video->config = (struct encoder_config){
        .format = format,
        .quality = config->quality,
        .fps = MIN(config->fps, format->max_fps),
        .spool = video->file ? spool_new(config->path, video->spool_bytes, err) : NULL,
        .scale = config->scale ? (float)config->scale : 1,
        .file = video->file,
        .priming = format->fragmented ? &video->priming : NULL,
    };
    if (!video->config.spool) {
        video_free(video);
        return NULL;
    }
    if (config->window_us)
        video->config.window = packet_window_new(outfile_path(video->file), config->window_us);
    thread_start(&video->loader, "tabcap-ffmpeg", load, NULL);
    return video;
}

static bool yields_to_page(const struct video *video)
{
    return !video->config.window && !video->keeps_pace;
}

static void encode_until_stopped(struct video *video, const struct worker *worker)
{
    bool idle = false;
    while (video->encoder && !video->failed && !worker->stopping &&
           encoder_step(video->encoder, video->until_us, &idle, &video->failure)) {
        video->encoded_us = encoder_time_us(video->encoder);
        if (video->keeps_pace)
            sem_post(&video->progress);
        if (idle)
            sem_wait(&video->wake);
    }
    video->failed = video->failure.code != ERROR_NONE;
}

static void work(void *context)
{
    struct video *video = context;
    /* First, or the codec's threads would keep the lowest priority for whoever feeds them later. */
    video->encoder = encoder_new(&video->config, &video->failure);
    if (yields_to_page(video))
        platform_make_thread_idle();
    encode_until_stopped(video, &video->worker);
}

/* A worker stops after the frame in hand. The rest is left to another thread, because a thread's
 * priority can be raised again only with privileges, and on a busy machine the lowest priority gets
 * almost no time. */
static void stop_worker(struct video *video, struct worker *worker)
{
    if (!worker->thread.started)
        return;
    worker->stopping = true;
    sem_post(&video->wake);
    pthread_setschedparam(worker->thread.id, SCHED_OTHER, &(struct sched_param){0});
    thread_join(&worker->thread);
}

static void take_over(void *context)
{
    struct video *video = context;
    stop_worker(video, &video->worker);
    encode_until_stopped(video, &video->successor);
}

static void stop_encoding(struct video *video)
{
    stop_worker(video, &video->successor);
    stop_worker(video, &video->worker);
}

void video_set_scale(struct video *video, double scale)
{
    video->config.scale = (float)scale;
}

void video_keep_pace(struct video *video)
{
    video->keeps_pace = true;
}

bool video_start(struct video *video, int width, int height, bool audio, struct error *err)
{
    struct encoder_config *config = &video->config;
    if (width < 1 || height < 1 || width > FRAME_MAX_SIDE || height > FRAME_MAX_SIDE)
        return error_set(err, ERROR_USAGE, "cannot record %dx%d pixels: the limit is %d each way",
                         width, height, FRAME_MAX_SIDE);
    config->size = (struct size){width, height};
    config->audio = audio && video_takes_sound(video);
    if (!ffmpeg_load(err) ||
        !video_format_check(config->format, config->quality, config->audio, err))
        return false;
    if (video->keeps_sheet)
        config->storyboard = sheet_storyboard_new(VIDEO_BUNDLE_SHEET_MOMENTS, config->size);
    thread_start(&video->worker.thread, "tabcap-encode", work, video);
    return true;
}

bool video_takes_sound(const struct video *video)
{
    return video->config.format->sound_encoder != NULL;
}

int video_fps(const struct video *video)
{
    return video->config.fps;
}

struct packet_window *video_window(const struct video *video)
{
    return video->config.window;
}

void video_add_picture(struct video *video, int64_t at_us, const void *image, size_t size)
{
    pthread_mutex_lock(&video->adding);
    /* Beside a page that leaves no time at all, the rest of the video would stand still. */
    if (yields_to_page(video) && !video->successor.thread.started && video->worker.thread.started &&
        spool_used_bytes(video->config.spool) > video->spool_bytes / 2)
        thread_start(&video->successor.thread, "tabcap-encode", take_over, video);
    video->received_count++;
    if (!spool_add(video->config.spool, ENCODER_PICTURE, at_us, image, size,
                   video->spool_bytes / SPOOL_SPARE_SHARE, &video->picture_refusal))
        video->refused_count++;
    pthread_mutex_unlock(&video->adding);
}

void video_add_sound(struct video *video, int64_t origin_us, const void *bytes, size_t size)
{
    pthread_mutex_lock(&video->adding);
    /* After a hole the rest of the stream would make no sense. */
    if (!video->sound_refusal.code)
        spool_add(video->config.spool, ENCODER_SOUND, origin_us, bytes, size, 0,
                  &video->sound_refusal);
    pthread_mutex_unlock(&video->adding);
}

void video_add_samples(struct video *video, int64_t at_us, const float *samples, size_t count)
{
    pthread_mutex_lock(&video->adding);
    spool_add(video->config.spool, ENCODER_SAMPLES, at_us, samples, 2 * count * sizeof *samples, 0,
              &video->sound_refusal);
    pthread_mutex_unlock(&video->adding);
}

void video_delay_sound(struct video *video, int64_t from_us, int64_t delay_us)
{
    spool_add(video->config.spool, ENCODER_SOUND_DELAY, from_us, &delay_us, sizeof delay_us, 0,
              NULL);
}

void video_add_chapter(struct video *video, int64_t at_us, const char *name)
{
    pthread_mutex_lock(&video->adding);
    chapters_add(&video->chapters, at_us, name);
    pthread_mutex_unlock(&video->adding);
}

/* A lost event costs only its drawing. */
static void add_input(struct video *video, const struct overlay_event *event)
{
    spool_add(video->config.spool, ENCODER_INPUT, event->at_us, event, sizeof *event, 0, NULL);
}

void video_add_pointer(struct video *video, int64_t at_us, enum video_pointer_action action,
                       double x, double y)
{
    static const enum overlay_action actions[] = {
        [VIDEO_POINTER_MOVE] = OVERLAY_MOVE,       [VIDEO_POINTER_PRESS] = OVERLAY_PRESS,
        [VIDEO_POINTER_RELEASE] = OVERLAY_RELEASE, [VIDEO_FINGER_MOVE] = OVERLAY_MOVE,
        [VIDEO_FINGER_PRESS] = OVERLAY_PRESS,      [VIDEO_FINGER_RELEASE] = OVERLAY_RELEASE,
    };
    float scale = video->config.scale;
    add_input(video, &(struct overlay_event){.at_us = at_us,
                                             .action = actions[action],
                                             .position = {(float)x * scale, (float)y * scale},
                                             .is_finger = action >= VIDEO_FINGER_MOVE});
}

void video_lock_pointer(struct video *video, int64_t at_us, bool locked)
{
    add_input(video, &(struct overlay_event){at_us, locked ? OVERLAY_LOCK : OVERLAY_UNLOCK});
}

void video_add_key(struct video *video, int64_t at_us, const char *key, bool down)
{
    struct overlay_event event = {at_us, .action = down ? OVERLAY_KEY_DOWN : OVERLAY_KEY_UP};
    snprintf(event.label, sizeof event.label, "%s", overlay_key_label(key));
    add_input(video, &event);
}

void video_advance(struct video *video, int64_t until_us)
{
    int64_t known_us = video->until_us;
    while (known_us < until_us &&
           !atomic_compare_exchange_weak(&video->until_us, &known_us, until_us))
        continue;
    sem_post(&video->wake);
}

void video_await_encoder(struct video *video, int64_t at_us, struct wait wait)
{
    while (video->encoded_us < at_us && !video->failed && wait_check(wait, NULL))
        wait_on_semaphore(wait, &video->progress);
}

bool video_check(const struct video *video, struct error *err)
{
    if (video->failed)
        return error_forward(err, &video->failure);
    return spool_check(video->config.spool, err) ||
           error_context(err, "recording %s", outfile_path(video->file));
}

static bool finish_encoding(struct video *video, int64_t duration_us,
                            const struct progress *progress, struct video_stats *stats,
                            struct error *err)
{
    if (!error_forward(err, &video->failure))
        return false;
    if (video->refused_count > 0 && video->refused_count == video->received_count) {
        error_forward(err, &video->picture_refusal);
        return error_context(err, "cannot record %s", outfile_path(video->file));
    }
    if (!video->encoder)
        return error_set(err, ERROR_BROWSER, "cannot record %s: the browser sent no picture",
                         outfile_path(video->file));
    if (!encoder_finish(video->encoder, duration_us, &video->chapters, progress, stats, err))
        return false;
    stats->received_frames = video->received_count;
    stats->dropped_frames += video->refused_count;
    if (video->sound_refusal.code)
        snprintf(stats->audio_fault, sizeof stats->audio_fault, "%.255s",
                 video->sound_refusal.message);
    return true;
}

static bool is_fragment_file(const struct video *video)
{
    return video->config.format->fragmented && !outfile_is_stream(video->file);
}

/* What was written before the disk failed still plays. */
static void keep_beginning(struct video *video, struct error *err)
{
    video->kept_unfinished = is_fragment_file(video) && mp4_trim_to_fragments(video->file) &&
                             outfile_finish(video->file, NULL);
    if (video->kept_unfinished)
        error_prefix(err, "the video plays, but ends early");
}

static bool finish_file(struct video *video, int64_t duration_us, const struct progress *progress,
                        struct error *err)
{
    struct outfile *file = video->file;
    if (!is_fragment_file(video))
        return outfile_finish(file, err);
    if (mp4_index_write(file, video->priming, &video->chapters, duration_us, progress, err))
        return true;
    /* The fragments are a whole video too, and need no more room on the disk. */
    video->kept_unfinished = outfile_finish(file, NULL);
    if (video->kept_unfinished)
        error_prefix(err, "the video plays, but has no index or chapters");
    return false;
}

bool video_finish(struct video *video, int64_t duration_us, const struct progress *progress,
                  struct video_stats *stats, struct error *err)
{
    *stats = (struct video_stats){0};
    stop_encoding(video);
    bool encoded = finish_encoding(video, duration_us, progress, stats, err);
    encoder_free(video->encoder);
    video->encoder = NULL;
    spool_free(video->config.spool);
    video->config.spool = NULL;
    if (!encoded && err->code == ERROR_SYSTEM)
        keep_beginning(video, err);
    if (!encoded ||
        !finish_file(video, pacer_slot_time_us(stats->fps, stats->frames), progress, err))
        return false;
    struct stat status;
    if (stat(outfile_path(video->file), &status) == 0)
        stats->size_bytes = status.st_size;
    stats->lost_chapters =
        chapters_lost_count(&video->chapters, video_takes_sound(video) ? duration_us : 0);
    stats->too_large_for_players = video_format_passes_level(
        video->config.format, (struct size){stats->width, stats->height}, stats->fps);
    video->finished = true;
    return true;
}

bool video_kept_unfinished(const struct video *video)
{
    return video->kept_unfinished;
}

bool video_write_sheet(const struct video *video, const char *png_path, struct error *err)
{
    if (!video->finished || !video->config.storyboard)
        return error_set(err, ERROR_USAGE, "cannot write %s: no moments of a video were kept",
                         png_path);
    AVFrame *sheet = sheet_draw(video->config.storyboard);
    struct outfile *out = outfile_open(png_path, OUTFILE_PLAIN, err);
    bool ok = out && png_writer_save(out, sheet->data[0], sheet->linesize[0], sheet->width,
                                     sheet->height, err);
    outfile_free(out);
    frame_free(sheet);
    return ok;
}

void video_free(struct video *video)
{
    if (!video)
        return;
    stop_encoding(video);
    thread_join(&video->loader);
    encoder_free(video->encoder);
    if (video->priming)
        ff->av_packet_free(&video->priming);
    packet_window_free(video->config.window);
    storyboard_free(video->config.storyboard);
    spool_free(video->config.spool);
    outfile_free(video->file);
    chapters_free(&video->chapters);
    pthread_mutex_destroy(&video->adding);
    sem_destroy(&video->wake);
    sem_destroy(&video->progress);
    free(video);
}
