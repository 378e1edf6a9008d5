#include "encode/sound_encoder.h"

#include <sys/param.h>

#include "util/mem.h"

struct sound_encoder {
    struct muxer *muxer;
    int stream;
    AVPacket **priming;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *frame; /* being filled */
    int filled;
    int64_t position; /* samples in the track, `filled` included */
    float peak;
};

int64_t sound_samples(int64_t time_us)
{
    return ff->av_rescale_q(time_us, AV_TIME_BASE_Q, (AVRational){1, SOUND_RATE});
}

void sound_skip(struct sound *sound, int count)
{
    sound->start += count;
    sound->count -= count;
    sound->channels[0] += count;
    sound->channels[1] += count;
}

struct sound_encoder *sound_encoder_new(struct muxer *muxer, const struct video_format *format,
                                        int bit_rate, AVPacket **priming, struct error *err)
{
    struct sound_encoder *encoder = xalloc(sizeof *encoder);
    encoder->muxer = muxer;
    encoder->priming = priming;
    encoder->packet = ffmpeg_allocated(ff->av_packet_alloc());
    AVFrame *frame = encoder->frame = ffmpeg_allocated(ff->av_frame_alloc());
    AVCodecContext *codec = encoder->codec = ffmpeg_allocated(
        ff->avcodec_alloc_context3(ff->avcodec_find_encoder_by_name(format->sound_encoder)));
    frame->format = codec->sample_fmt = format->samples;
    frame->sample_rate = codec->sample_rate = SOUND_RATE;
    frame->ch_layout = codec->ch_layout = (AVChannelLayout)AV_CHANNEL_LAYOUT_STEREO;
    codec->time_base = (AVRational){1, SOUND_RATE};
    codec->bit_rate = bit_rate ? bit_rate : format->sound_bit_rate;
    codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (!ffmpeg_open_codec(codec, format->sound_options, err)) {
        sound_encoder_free(encoder);
        return NULL;
    }
    /* Only MP4 has times before zero. Elsewhere the sound starts as much later as its first packet
     * is early, or the muxer would delay the picture to make room. */
    encoder->position = format->fragmented ? 0 : codec->initial_padding;
    frame->nb_samples = codec->frame_size;
    if (ff->av_frame_get_buffer(frame, 0) < 0)
        abort();
    encoder->stream = muxer_add_stream(muxer, codec);
    return encoder;
}

int64_t sound_encoder_position(const struct sound_encoder *encoder)
{
    return encoder->position;
}

double sound_encoder_peak(const struct sound_encoder *encoder)
{
    return encoder->peak;
}

/* A NULL frame drains the codec. */
static bool encode(struct sound_encoder *encoder, const AVFrame *frame, struct error *err)
{
    AVPacket *packet = encoder->packet;
    int status = ff->avcodec_send_frame(encoder->codec, frame);
    while (status >= 0 && (status = ff->avcodec_receive_packet(encoder->codec, packet)) >= 0) {
        if (packet->pts < 0 && encoder->priming && !*encoder->priming)
            *encoder->priming = ffmpeg_allocated(ff->av_packet_clone(packet));
        else if (!muxer_write(encoder->muxer, encoder->stream, packet, encoder->codec->time_base,
                              err))
            return false;
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           ffmpeg_error(err, ERROR_SYSTEM, status, "cannot encode the sound");
}

static bool encode_filled(struct sound_encoder *encoder, struct error *err)
{
    encoder->frame->nb_samples = encoder->filled;
    encoder->frame->pts = encoder->position - encoder->filled;
    encoder->filled = 0;
    bool ok = encode(encoder, encoder->frame, err);
    if (ff->av_frame_make_writable(encoder->frame) < 0)
        abort();
    return ok;
}

static bool put_sample(struct sound_encoder *encoder, float left, float right, struct error *err)
{
    const float values[] = {left, right};
    bool planar = encoder->frame->format == AV_SAMPLE_FMT_FLTP;
    for (int channel = 0; channel < 2; channel++) {
        float value = isnan(values[channel]) ? 0 : MAX(-1, MIN(values[channel], 1));
        float *plane = (float *)encoder->frame->data[planar ? channel : 0];
        plane[planar ? encoder->filled : 2 * encoder->filled + channel] = value;
        encoder->peak = MAX(encoder->peak, fabsf(value));
    }
    encoder->filled++;
    encoder->position++;
    return encoder->filled < encoder->codec->frame_size || encode_filled(encoder, err);
}

bool sound_encoder_add_silence(struct sound_encoder *encoder, int64_t until, struct error *err)
{
    while (encoder->position < until) {
        if (!put_sample(encoder, 0, 0, err))
            return false;
    }
    return true;
}

bool sound_encoder_add(struct sound_encoder *encoder, struct sound *sound, int64_t until,
                       struct error *err)
{
    if (!sound_encoder_add_silence(encoder, MIN(sound->start, until), err))
        return false;
    sound_skip(sound, (int)MIN(MAX(encoder->position - sound->start, 0), sound->count));
    for (; sound->count > 0 && encoder->position < until; sound_skip(sound, 1)) {
        if (!put_sample(encoder, *sound->channels[0], *sound->channels[1], err))
            return false;
    }
    return true;
}

bool sound_encoder_finish(struct sound_encoder *encoder, int64_t until, struct error *err)
{
    return sound_encoder_add_silence(encoder, until, err) &&
           (encoder->filled == 0 || encode_filled(encoder, err)) && encode(encoder, NULL, err);
}

void sound_encoder_free(struct sound_encoder *encoder)
{
    if (!encoder)
        return;
    ff->avcodec_free_context(&encoder->codec);
    ff->av_packet_free(&encoder->packet);
    ff->av_frame_free(&encoder->frame);
    free(encoder);
}
