#include "capture/sources/tab_audio.h"

#include "capture/cdp/stream.h"
#include "capture/sources/audio_service.h"
#include "util/mem.h"
#include "util/thread.h"

#define READ_PERIOD_US (250 * MILLISECOND_US)
#define REPLY_US (5 * SECOND_US)

struct tab_audio {
    struct cdp_session session;
    char *stream;
    int64_t origin_us; /* the track's time zero */
    struct video *video;
    int64_t video_start_us;
    struct thread reader;
    struct cancel stopping;
};

/* Hands over what the stream holds now. Until the recording has stopped, its end is only that. */
static bool drain(struct tab_audio *audio, struct error *err)
{
    struct buffer bytes = {0};
    bool ok = true;
    for (bool at_end = false; ok && !at_end;) {
        buffer_truncate(&bytes, 0);
        /* A read that we gave up on would leave a hole in the stream, so it gets ample time. */
        ok = stream_read(&audio->session, audio->stream, wait_for(6 * REPLY_US), &bytes, &at_end,
                         err);
        if (bytes.size)
            video_add_sound(audio->video, audio->origin_us - audio->video_start_us, bytes.data,
                            bytes.size);
    }
    buffer_free(&bytes);
    return ok;
}

static void read_periodically(void *context)
{
    struct tab_audio *audio = context;
    /* Reads fail until the first bytes exist. */
    while (wait_sleep((struct wait){INT64_MAX, &audio->stopping}, READ_PERIOD_US, NULL))
        drain(audio, NULL);
}

struct tab_audio *tab_audio_start(const struct target *window, struct wait wait, struct error *err)
{
    struct cdp_session session;
    if (!cdp_attach(window->session.cdp, window->id, wait, &session, err))
        return NULL;
    cJSON *result;
    if (!cdp_call(&session, wait, &result, err, "Page.startScreenRecording",
                  "{audio:true,frameRate:1,maxWidth:32,maxHeight:32}")) {
        cdp_detach(&session);
        return NULL;
    }
    struct tab_audio *audio = xalloc(sizeof *audio);
    *audio =
        (struct tab_audio){session, xstrdup(json_string(result, "stream", "")), clock_now_us()};
    cJSON_Delete(result);
    return audio;
}

void tab_audio_feed(struct tab_audio *audio, struct video *video, int64_t start_us)
{
    audio->video = video;
    audio->video_start_us = start_us;
    thread_start(&audio->reader, "tabcap-sound", read_periodically, audio);
}

bool tab_audio_end(struct tab_audio *audio, struct error *err)
{
    cancel_request(&audio->stopping);
    pid_t paused = audio_service_pause(audio->session.cdp);
    bool ok =
        cdp_call(&audio->session, wait_for(REPLY_US), NULL, err, "Page.stopScreenRecording", "{}");
    thread_join(&audio->reader);
    ok = (!audio->video || drain(audio, err)) && ok;
    cdp_detach(&audio->session);
    audio_service_resume(paused);
    free(audio->stream);
    free(audio);
    return ok;
}
