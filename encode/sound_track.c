#include "encode/sound_track.h"

#include <sys/param.h>

#include "encode/sound_reader.h"
#include "util/mem.h"

/* Sound this close to where the last stretch ended is joined to it: mending less would only add
 * clicks. The error is measured from the timestamps each time, so it never adds up. */
#define JOIN_SAMPLES (SOUND_RATE * 8 / 1000)

struct sound_track {
    struct muxer *muxer;
    int stream;
    bool drops_priming;
    AVCodecContext *encoder;
    AVPacket *packet;
    AVFrame *frame; /* being filled */
    int filled;
    int64_t position; /* samples in the track, `filled` included */
    struct sound_reader *reader;
    int64_t origin;
    int64_t source_end;   /* of the last stretch, by its own timestamp */
    struct sound waiting; /* on the video's clock; what is left of the last stretch */
    bool heard;           /* whether there is a last stretch to join */
    float peak;
};

static int64_t to_samples(int64_t time_us)
{
    return ff->av_rescale_q(time_us, AV_TIME_BASE_Q, (AVRational){1, SOUND_RATE});
}

struct sound_track *sound_track_new(struct muxer *muxer, const struct video_format *format,
                                    struct error *err)
{
    struct sound_track *track = xalloc(sizeof *track);
    track->muxer = muxer;
    track->drops_priming = format->fragmented;
    track->reader = sound_reader_new();
    track->packet = ffmpeg_allocated(ff->av_packet_alloc());
    AVFrame *frame = track->frame = ffmpeg_allocated(ff->av_frame_alloc());
    AVCodecContext *encoder = track->encoder = ffmpeg_allocated(
        ff->avcodec_alloc_context3(ff->avcodec_find_encoder_by_name(format->sound_encoder)));
    frame->format = encoder->sample_fmt = format->samples;
    frame->sample_rate = encoder->sample_rate = SOUND_RATE;
    frame->ch_layout = encoder->ch_layout = (AVChannelLayout)AV_CHANNEL_LAYOUT_STEREO;
    encoder->time_base = (AVRational){1, SOUND_RATE};
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (!ffmpeg_open_codec(encoder, format->sound_options, err)) {
        sound_track_free(track);
        return NULL;
    }
    /* An encoder's first packet is from before its first sample. Where that packet has to stay, the
     * sound starts as much later, or the muxer would delay the picture to make room. */
    track->position = track->drops_priming ? 0 : encoder->initial_padding;
    frame->nb_samples = encoder->frame_size;
    if (ff->av_frame_get_buffer(frame, 0) < 0)
        abort();
    track->stream = muxer_add_stream(muxer, encoder);
    return track;
}

void sound_track_add(struct sound_track *track, int64_t origin_us, const void *bytes, size_t size)
{
    track->origin = to_samples(origin_us);
    sound_reader_add(track->reader, bytes, size);
}

/* A NULL frame drains the encoder. */
static bool encode(struct sound_track *track, const AVFrame *frame, struct error *err)
{
    AVPacket *packet = track->packet;
    int status = ff->avcodec_send_frame(track->encoder, frame);
    while (status >= 0 && (status = ff->avcodec_receive_packet(track->encoder, packet)) >= 0) {
        /* AAC starts with a packet from before time zero. Without it the first 20 ms fade in, and
         * the sound is in step even in players that ignore edit lists. */
        if (packet->pts < 0 && track->drops_priming)
            continue;
        if (!muxer_write(track->muxer, track->stream, packet, track->encoder->time_base, err))
            return false;
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           ffmpeg_error(err, ERROR_SYSTEM, status, "cannot encode the sound");
}

static bool encode_filled(struct sound_track *track, struct error *err)
{
    track->frame->nb_samples = track->filled;
    track->frame->pts = track->position - track->filled;
    track->filled = 0;
    bool ok = encode(track, track->frame, err);
    if (ff->av_frame_make_writable(track->frame) < 0)
        abort();
    return ok;
}

static bool put_sample(struct sound_track *track, float left, float right, struct error *err)
{
    const float values[] = {left, right};
    bool planar = track->frame->format == AV_SAMPLE_FMT_FLTP;
    for (int channel = 0; channel < 2; channel++) {
        float value = isnan(values[channel]) ? 0 : MAX(-1, MIN(values[channel], 1));
        float *plane = (float *)track->frame->data[planar ? channel : 0];
        plane[planar ? track->filled : 2 * track->filled + channel] = value;
        track->peak = MAX(track->peak, fabsf(value));
    }
    track->filled++;
    track->position++;
    return track->filled < track->encoder->frame_size || encode_filled(track, err);
}

static bool put_silence(struct sound_track *track, int64_t until, struct error *err)
{
    while (track->position < until) {
        if (!put_sample(track, 0, 0, err))
            return false;
    }
    return true;
}

static void consume(struct sound *sound, int count)
{
    sound->start += count;
    sound->count -= count;
    sound->channels[0] += count;
    sound->channels[1] += count;
}

static bool read_stretch(struct sound_track *track)
{
    struct sound *sound = &track->waiting;
    if (!sound_reader_next(track->reader, sound))
        return false;
    sound->start += track->origin;
    track->source_end = sound->start + sound->count;
    return true;
}

/* Makes `waiting` the next sound that lies at or after the track's end, if any has arrived. */
static bool fetch(struct sound_track *track)
{
    struct sound *sound = &track->waiting;
    while (sound->count == 0) {
        if (!read_stretch(track))
            return false;
        int64_t overlap = track->position - sound->start;
        if (llabs(overlap) <= JOIN_SAMPLES && track->heard)
            sound->start = track->position;
        else if (overlap > 0)
            consume(sound, (int)MIN(overlap, sound->count));
    }
    track->heard = true;
    return true;
}

bool sound_track_advance(struct sound_track *track, int64_t until_us, struct error *err)
{
    int64_t until = to_samples(until_us);
    struct sound *sound = &track->waiting;
    while (track->position < until && fetch(track)) {
        if (!put_silence(track, MIN(sound->start, until), err))
            return false;
        for (; sound->count > 0 && track->position < until; consume(sound, 1)) {
            if (!put_sample(track, *sound->channels[0], *sound->channels[1], err))
                return false;
        }
    }
    return !sound_reader_fault(track->reader) || put_silence(track, until, err);
}

bool sound_track_finish(struct sound_track *track, int64_t duration_us, struct video_stats *stats,
                        struct error *err)
{
    sound_reader_end(track->reader);
    bool ok = sound_track_advance(track, duration_us, err) &&
              put_silence(track, to_samples(duration_us), err) &&
              (track->filled == 0 || encode_filled(track, err)) && encode(track, NULL, err);
    const char *fault = sound_reader_fault(track->reader);
    stats->has_audio = true;
    stats->audio_peak = track->peak;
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
    ff->avcodec_free_context(&track->encoder);
    ff->av_packet_free(&track->packet);
    ff->av_frame_free(&track->frame);
    free(track);
}
