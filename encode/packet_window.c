#include "encode/packet_window.h"

#include <sys/param.h>

#include "encode/mp4_index.h"
#include "encode/muxer.h"
#include "util/rolling_log.h"

#define LIMIT_BYTES (INT64_C(1) << 30)
#define KEYS_IN_SPAN 10
#define SHORTEST_KEY_INTERVAL_US (500 * MILLISECOND_US)
#define LONGEST_KEY_INTERVAL_US (2 * SECOND_US)
#define PICTURE_PATIENCE_US (10 * SECOND_US)
#define SOUND_PATIENCE_US (2 * SECOND_US)
#define POLL_US (10 * MILLISECOND_US)

enum {
    PICTURE,
    SOUND,
    TRACK_COUNT
};

/* A record's `kind`. Its `number` is the packet's time stamp. */
enum {
    KIND_FRAME,
    KIND_KEY_FRAME,
    KIND_SOUND,
    KIND_DROPPED,
};

struct track {
    AVCodecParameters *parameters; /* NULL if there is no such track */
    AVRational time_base;
    _Atomic int64_t reached_us;
};

struct packet_window {
    int64_t span_us;
    pthread_mutex_t lock;
    struct track tracks[TRACK_COUNT];
    struct rolling_log log;
    int holder_count;
};

struct packet_window *packet_window_new(const char *neighbour_path, int64_t span_us)
{
    struct packet_window *window = xalloc(sizeof *window);
    *window = (struct packet_window){
        .span_us = span_us,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .log = {.neighbour_path = neighbour_path, .limit_bytes = LIMIT_BYTES},
    };
    return window;
}

int64_t packet_window_key_interval_us(const struct packet_window *window)
{
    return av_clip64(window->span_us / KEYS_IN_SPAN, SHORTEST_KEY_INTERVAL_US,
                     LONGEST_KEY_INTERVAL_US);
}

void packet_window_set_streams(struct packet_window *window, const AVFormatContext *output)
{
    pthread_mutex_lock(&window->lock);
    for (unsigned i = 0; i < output->nb_streams && i < TRACK_COUNT; i++) {
        struct track *track = &window->tracks[i];
        track->parameters = ffmpeg_allocated(ff->avcodec_parameters_alloc());
        if (ff->avcodec_parameters_copy(track->parameters, output->streams[i]->codecpar) < 0)
            abort();
        track->time_base = output->streams[i]->time_base;
    }
    pthread_mutex_unlock(&window->lock);
}

static int64_t to_us(const struct track *track, int64_t time)
{
    return ff->av_rescale_q(time, track->time_base, AV_TIME_BASE_Q);
}

static int64_t from_us_to_time(const struct track *track, int64_t time_us)
{
    return ff->av_rescale_q(time_us, AV_TIME_BASE_Q, track->time_base);
}

bool packet_window_add(struct packet_window *window, const AVPacket *packet, struct error *err)
{
    struct track *track = &window->tracks[packet->stream_index];
    struct rolling_record record = {
        .at_us = to_us(track, packet->pts),
        .number = packet->pts,
        .kind = packet->stream_index == SOUND     ? KIND_SOUND
                : packet->flags & AV_PKT_FLAG_KEY ? KIND_KEY_FRAME
                                                  : KIND_FRAME,
        .size = packet->size,
    };
    int64_t from_us = record.at_us - window->span_us - 2 * LONGEST_KEY_INTERVAL_US;
    pthread_mutex_lock(&window->lock);
    bool ok = rolling_log_add(&window->log, record, packet->data, err);
    if (record.kind == KIND_KEY_FRAME && !window->holder_count)
        rolling_log_drop(&window->log, rolling_log_count_expired(&window->log, from_us));
    pthread_mutex_unlock(&window->lock);
    track->reached_us = to_us(track, packet->pts + packet->duration);
    return ok;
}

void packet_window_count_dropped(struct packet_window *window, int64_t at_us)
{
    pthread_mutex_lock(&window->lock);
    rolling_log_add(&window->log, (struct rolling_record){.at_us = at_us, .kind = KIND_DROPPED}, "",
                    NULL);
    pthread_mutex_unlock(&window->lock);
}

int64_t packet_window_hold(struct packet_window *window, int64_t from_us)
{
    int64_t key_us = -1;
    pthread_mutex_lock(&window->lock);
    window->holder_count++;
    for (size_t i = 0; i < window->log.records.count; i++) {
        const struct rolling_record *record = &window->log.records.items[i];
        if (record->kind == KIND_KEY_FRAME && (key_us < 0 || record->at_us <= from_us))
            key_us = record->at_us;
    }
    pthread_mutex_unlock(&window->lock);
    return MAX(key_us, 0);
}

void packet_window_release(struct packet_window *window)
{
    pthread_mutex_lock(&window->lock);
    window->holder_count--;
    pthread_mutex_unlock(&window->lock);
}

static void await_track(const struct track *track, int64_t until_us, struct wait wait)
{
    while (track->reached_us < until_us && wait_sleep(wait, POLL_US, NULL))
        continue;
}

void packet_window_await(struct packet_window *window, int64_t until_us)
{
    await_track(&window->tracks[PICTURE], until_us, wait_for(PICTURE_PATIENCE_US));
    pthread_mutex_lock(&window->lock);
    bool has_sound = window->tracks[SOUND].parameters;
    pthread_mutex_unlock(&window->lock);
    if (has_sound)
        await_track(&window->tracks[SOUND], until_us, wait_for(SOUND_PATIENCE_US));
}

/* Writing a clip */

struct clip {
    const struct track *tracks;
    int64_t from_us, to_us;
    struct muxer muxer;
    AVPacket *packet;
    struct buffer bytes;
    struct video_stats *stats;
};

static bool write_record(struct clip *clip, const struct rolling_record *record, struct error *err)
{
    int index = record->kind == KIND_SOUND ? SOUND : PICTURE;
    const struct track *track = &clip->tracks[index];
    int64_t start = from_us_to_time(track, clip->from_us);
    int64_t end = from_us_to_time(track, clip->to_us);
    /* A packet of sound is decoded with the help of the one before it. */
    int64_t lead = index == SOUND ? 2 * track->parameters->frame_size : 0;
    if (record->kind == KIND_DROPPED)
        clip->stats->dropped_frames += record->at_us >= clip->from_us;
    if (record->kind == KIND_DROPPED || record->number < start - lead || record->number >= end)
        return true;
    AVPacket *packet = clip->packet;
    if (!rolling_log_read(record, &clip->bytes, err))
        return false;
    packet->data = (uint8_t *)clip->bytes.data;
    packet->size = (int)record->size;
    packet->pts = packet->dts = record->number - start;
    packet->duration = MIN(end - record->number,
                           index == SOUND ? track->parameters->frame_size : track->time_base.den);
    packet->flags = record->kind == KIND_FRAME ? 0 : AV_PKT_FLAG_KEY;
    clip->stats->frames += index == PICTURE;
    clip->stats->has_audio |= index == SOUND;
    return muxer_write(&clip->muxer, index, packet, track->time_base, err);
}

static void add_streams(struct clip *clip)
{
    for (int i = 0; i < TRACK_COUNT && clip->tracks[i].parameters; i++) {
        AVStream *stream = ffmpeg_allocated(ff->avformat_new_stream(clip->muxer.output, NULL));
        if (ff->avcodec_parameters_copy(stream->codecpar, clip->tracks[i].parameters) < 0)
            abort();
        stream->time_base = clip->tracks[i].time_base;
    }
}

/* The encoder may add more meanwhile, but while the window is held it drops none. */
static bool write_records(struct packet_window *window, struct clip *clip, struct error *err)
{
    pthread_mutex_lock(&window->lock);
    size_t count = window->log.records.count;
    pthread_mutex_unlock(&window->lock);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        pthread_mutex_lock(&window->lock);
        struct rolling_record record = window->log.records.items[i];
        pthread_mutex_unlock(&window->lock);
        ok = write_record(clip, &record, err);
    }
    return ok;
}

bool packet_window_write(struct packet_window *window, int64_t from_us, int64_t to_us,
                         const struct chapters *chapters, struct outfile *file,
                         struct video_stats *stats, struct error *err)
{
    const struct track *picture = &window->tracks[PICTURE];
    struct clip clip = {.tracks = window->tracks,
                        .from_us = from_us,
                        .to_us = MIN(to_us, picture->reached_us),
                        .stats = stats};
    if (clip.to_us <= from_us)
        return error_set(err, ERROR_BROWSER, "the browser has sent no picture");
    stats->width = picture->parameters->width;
    stats->height = picture->parameters->height;
    clip.packet = ffmpeg_allocated(ff->av_packet_alloc());
    bool ok = muxer_open(&clip.muxer, "mp4", file, true, err);
    if (ok) {
        add_streams(&clip);
        chapters_attach(chapters, clip.muxer.output, clip.to_us - from_us);
        ok = muxer_start(&clip.muxer, MP4_INDEX_OPTIONS, err) &&
             write_records(window, &clip, err) && muxer_finish(&clip.muxer, err) &&
             outfile_finish(file, err);
    }
    muxer_close(&clip.muxer);
    ff->av_packet_free(&clip.packet);
    buffer_free(&clip.bytes);
    return ok;
}

void packet_window_free(struct packet_window *window)
{
    if (!window)
        return;
    for (int i = 0; i < TRACK_COUNT && window->tracks[i].parameters; i++)
        ff->avcodec_parameters_free(&window->tracks[i].parameters);
    rolling_log_free(&window->log);
    free(window);
}
