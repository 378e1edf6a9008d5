#include "capture/sources/tab_audio.h"

#include <stdio.h>
#include <string.h>

#include "capture/cdp/stream.h"
#include "capture/sources/audio_service.h"
#include "capture/sources/page_watch.h"
#include "capture/sources/screencast.h"
#include "capture/sources/sound_loss.h"
#include "capture/sources/sound_splice.h"
#include "capture/sources/view_size.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/thread.h"

#define READ_PERIOD_US (250 * MILLISECOND_US)
#define FOLLOW_PERIOD_US (25 * MILLISECOND_US)
#define CLOSING_US SECOND_US
#define REPLY_US (5 * SECOND_US)

/* The screen recorder of one window. */
struct tap {
    struct cdp_session session;
    char window_id[CDP_ID_SIZE];
    char *stream; /* NULL once it is closed */
    int64_t closed_us;
    int64_t origin_us; /* its track's time zero */
    struct sound_counter counter;
    struct sound_loss loss;
};

struct tab_audio {
    struct tap tap;
    struct sound_splice splice;
    int64_t origin_us; /* the first tap's */
    struct video *video;
    int64_t video_start_us;
    int64_t lost_us; /* by the taps that are closed */
    struct thread reader;
    struct cancel stopping;
    struct error failure;
    pthread_mutex_t lock;
    char next_window[CDP_ID_SIZE]; /* where the picture has gone; "" once the sound is there too */
    char watched_session[CDP_ID_SIZE]; /* that of the picture's window */
    bool window_closes;
};

static bool tap_open(struct tap *tap, struct cdp *cdp, const char *window_id, struct wait wait,
                     struct error *err)
{
    *tap = (struct tap){0};
    snprintf(tap->window_id, CDP_ID_SIZE, "%s", window_id);
    if (!cdp_attach(cdp, window_id, wait, &tap->session, err))
        return false;
    sound_counter_init(&tap->counter, audio_service_find(cdp).browser);
    cJSON *result;
    if (!cdp_call(&tap->session, wait, &result, err, "Page.startScreenRecording",
                  "{audio:true,frameRate:1,maxWidth:%d,maxHeight:%d}", VIEW_TINY_SIDE,
                  VIEW_TINY_SIDE)) {
        sound_counter_free(&tap->counter);
        cdp_detach(&tap->session);
        return false;
    }
    tap->origin_us = clock_now_us();
    tap->stream = xstrdup(json_string(result, "stream", ""));
    cJSON_Delete(result);
    return true;
}

static void hand_over(struct tab_audio *audio, const struct buffer *bytes)
{
    if (bytes->size)
        video_add_sound(audio->video, audio->origin_us - audio->video_start_us, bytes->data,
                        bytes->size);
}

/* Hands over what the stream holds now. Until the recording has stopped, its end is only that. */
static bool drain(struct tab_audio *audio, struct error *err)
{
    bool ok = true;
    for (bool at_end = false; ok && !at_end;) {
        struct buffer bytes = {0};
        struct buffer boxes = {0};
        /* A read that we gave up on would leave a hole in the stream, so it gets ample time. */
        ok = stream_read(&audio->tap.session, audio->tap.stream, wait_for(6 * REPLY_US), &bytes,
                         &at_end, err);
        sound_splice_add(&audio->splice, buffer_text(&bytes), bytes.size, &boxes);
        hand_over(audio, &boxes);
        buffer_free(&boxes);
        buffer_free(&bytes);
    }
    return ok;
}

static void hand_over_delay(struct tab_audio *audio)
{
    struct sound_delay delay = audio->tap.loss.delay;
    video_delay_sound(audio->video, audio->tap.origin_us - audio->origin_us + delay.from_us,
                      delay.total_us);
}

static void check_for_loss(struct tab_audio *audio)
{
    struct tap *tap = &audio->tap;
    /* The time is taken first, so that a pause of our own never looks like a loss. */
    int64_t elapsed_us = clock_now_us() - tap->origin_us;
    int64_t received_us = sound_counter_read_us(&tap->counter);
    if (received_us >= 0 && sound_loss_update(&tap->loss, elapsed_us, received_us))
        hand_over_delay(audio);
}

static void close_tap(struct tab_audio *audio, struct error *err)
{
    struct tap *tap = &audio->tap;
    if (!tap->stream)
        return;
    struct audio_pause pause = audio_service_pause(audio_service_find(tap->session.cdp).service);
    /* Without an answer, the recorder may end only with its session. */
    if (cdp_call(&tap->session, wait_for(REPLY_US), NULL, err, "Page.stopScreenRecording", "{}"))
        audio_service_resume(&pause);
    if (audio->video)
        drain(audio, err);
    cdp_detach(&tap->session);
    audio_service_resume(&pause);
    audio->lost_us += tap->loss.delay.total_us;
    sound_counter_free(&tap->counter);
    xstrset(&tap->stream, NULL);
    tap->closed_us = clock_now_us();
}

static void on_moved(void *context, const struct cdp_event *event)
{
    struct tab_audio *audio = context;
    pthread_mutex_lock(&audio->lock);
    snprintf(audio->next_window, CDP_ID_SIZE, "%s", json_string(event->params, "targetId", ""));
    memcpy(audio->watched_session, event->session.id, CDP_ID_SIZE);
    pthread_mutex_unlock(&audio->lock);
}

static void on_closing(void *context, const struct cdp_event *event)
{
    struct tab_audio *audio = context;
    pthread_mutex_lock(&audio->lock);
    if (text_equals(event->session.id, audio->watched_session)) {
        audio->window_closes = !*audio->next_window;
        *audio->next_window = '\0';
    }
    pthread_mutex_unlock(&audio->lock);
}

static void follow_picture(struct tab_audio *audio)
{
    char window_id[CDP_ID_SIZE];
    pthread_mutex_lock(&audio->lock);
    memcpy(window_id, audio->next_window, CDP_ID_SIZE);
    *audio->next_window = '\0';
    bool closes = audio->window_closes;
    audio->window_closes = false;
    pthread_mutex_unlock(&audio->lock);
    /* A recorder that ends with its window may crash the browser: see audio_service.h. */
    if (closes)
        close_tap(audio, &audio->failure);
    /* The picture has stayed, so the window did not close after all. */
    if (!*window_id && !audio->tap.stream && clock_now_us() > audio->tap.closed_us + CLOSING_US) {
        memcpy(window_id, audio->tap.window_id, CDP_ID_SIZE);
        audio->tap.closed_us = clock_now_us();
    }
    struct tap next;
    if (!*window_id ||
        !tap_open(&next, audio->tap.session.cdp, window_id, wait_for(REPLY_US), &audio->failure))
        return;
    /* A window that has closed with no notice took its last fragment with it. */
    close_tap(audio, &audio->failure);
    audio->tap = next;
    sound_splice_restart(&audio->splice, next.origin_us - audio->origin_us);
    hand_over_delay(audio);
}

static void read_periodically(void *context)
{
    struct tab_audio *audio = context;
    struct wait wait = {INT64_MAX, &audio->stopping};
    for (int64_t step = 1; wait_sleep(wait, FOLLOW_PERIOD_US, NULL); step++) {
        follow_picture(audio);
        if (!audio->tap.stream)
            continue;
        check_for_loss(audio);
        /* Reads fail until the first bytes exist. */
        if (step % (READ_PERIOD_US / FOLLOW_PERIOD_US) == 0)
            drain(audio, NULL);
    }
}

struct tab_audio *tab_audio_start(const struct target *window, struct wait wait, struct error *err)
{
    static const struct cdp_handler handlers[] = {
        {SCREENCAST_MOVED, on_moved}, {WINDOW_CLOSING, on_closing}, {0}};
    struct tap tap;
    if (!tap_open(&tap, window->session.cdp, window->id, wait, err))
        return NULL;
    struct tab_audio *audio = xalloc(sizeof *audio);
    *audio = (struct tab_audio){tap, .origin_us = tap.origin_us, .lock = PTHREAD_MUTEX_INITIALIZER};
    memcpy(audio->watched_session, window->session.id, CDP_ID_SIZE);
    cdp_listen(tap.session.cdp, NULL, handlers, audio);
    return audio;
}

void tab_audio_feed(struct tab_audio *audio, struct video *video, int64_t start_us)
{
    audio->video = video;
    audio->video_start_us = start_us;
    thread_start(&audio->reader, "tabcap-sound", read_periodically, audio);
}

bool tab_audio_end(struct tab_audio *audio, int64_t *lost_us, struct error *err)
{
    cancel_request(&audio->stopping);
    thread_join(&audio->reader);
    cdp_unlisten(audio->tap.session.cdp, audio);
    close_tap(audio, &audio->failure);
    /* So that a stream which broke off is seen to have. */
    hand_over(audio, &audio->splice.unfinished);
    *lost_us = audio->lost_us;
    bool ok = error_forward(err, &audio->failure);
    buffer_free(&audio->splice.unfinished);
    free(audio);
    return ok;
}
