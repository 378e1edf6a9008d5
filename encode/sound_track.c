#include "encode/sound_track.h"

#include <sys/param.h>

#include "encode/sound_reader.h"
#include "util/mem.h"

/* In samples. */
struct delay {
    int64_t from;
    int64_t length;
};

struct sound_track {
    struct sound_encoder *encoder;
    struct sound_reader *reader;
    int64_t origin;
    VECTOR(struct delay) delays;
    size_t reached_count; /* of the delays */
    int64_t source_end;   /* of the last stretch, by its own timestamp */
    struct sound waiting; /* on the video's clock; what is left of the last stretch */
    bool has_samples;     /* in place of a stream */
    bool heard;           /* whether there is a last stretch to join */
};

struct sound_track *sound_track_new_take(struct sound_encoder *encoder)
{
    struct sound_track *track = xalloc(sizeof *track);
    track->encoder = encoder;
    track->reader = sound_reader_new();
    return track;
}

void sound_track_add(struct sound_track *track, int64_t origin_us, const void *bytes, size_t size)
{
    track->origin = sound_samples(origin_us);
    sound_reader_add(track->reader, bytes, size);
}

bool sound_track_add_samples(struct sound_track *track, int64_t at_us, const float *samples,
                             int count, struct error *err)
{
    struct sound sound = {sound_samples(at_us), count, {samples, samples + count}};
    /* A time in microseconds may round to the next sample. */
    if (llabs(sound.start - track->source_end) <= 1)
        sound.start = track->source_end;
    track->source_end = sound.start + count;
    track->has_samples = true;
    return sound_encoder_add(track->encoder, &sound, track->source_end, err);
}

void sound_track_delay(struct sound_track *track, int64_t from_us, int64_t delay_us)
{
    VECTOR_PUSH(&track->delays, (struct delay){sound_samples(from_us), sound_samples(delay_us)});
}

static int64_t delay_at(struct sound_track *track, int64_t start)
{
    const struct delay *delays = track->delays.items;
    while (track->reached_count < track->delays.count && delays[track->reached_count].from <= start)
        track->reached_count++;
    return track->reached_count ? delays[track->reached_count - 1].length : 0;
}

static bool read_stretch(struct sound_track *track)
{
    struct sound *sound = &track->waiting;
    if (!sound_reader_next(track->reader, sound))
        return false;
    sound->start += track->origin + delay_at(track, sound->start);
    track->source_end = sound->start + sound->count;
    return true;
}

/* Makes `waiting` the next sound that lies at or after the track's end, if any has arrived. */
static bool fetch(struct sound_track *track)
{
    struct sound *sound = &track->waiting;
    int64_t position = sound_encoder_position(track->encoder);
    while (sound->count == 0) {
        if (!read_stretch(track))
            return false;
        int64_t overlap = position - sound->start;
        if (llabs(overlap) <= SOUND_JOIN_SAMPLES && track->heard)
            sound->start = position;
        else if (overlap > 0)
            sound_skip(sound, (int)MIN(overlap, sound->count));
    }
    track->heard = true;
    return true;
}

bool sound_track_advance(struct sound_track *track, int64_t until_us, struct error *err)
{
    int64_t until = sound_samples(until_us);
    while (sound_encoder_position(track->encoder) < until && fetch(track)) {
        if (!sound_encoder_add(track->encoder, &track->waiting, until, err))
            return false;
    }
    return !sound_reader_fault(track->reader) ||
           sound_encoder_add_silence(track->encoder, until, err);
}

bool sound_track_finish(struct sound_track *track, int64_t duration_us, struct video_stats *stats,
                        struct error *err)
{
    if (!track->has_samples)
        sound_reader_end(track->reader);
    bool ok = sound_track_advance(track, duration_us, err) &&
              sound_encoder_finish(track->encoder, sound_samples(duration_us), err);
    const char *fault = sound_reader_fault(track->reader);
    stats->has_audio = true;
    stats->audio_peak = sound_encoder_peak(track->encoder);
    snprintf(stats->audio_fault, sizeof stats->audio_fault, "%s", fault ? fault : "");
    while (read_stretch(track))
        continue;
    stats->audio_end_us = track->source_end * AV_TIME_BASE / SOUND_RATE;
    return ok;
}

void sound_track_free(struct sound_track *track)
{
    if (!track)
        return;
    sound_reader_free(track->reader);
    sound_encoder_free(track->encoder);
    free(track->delays.items);
    free(track);
}
