#include "encode/sound_converter.h"

bool sound_converter_run(struct sound_converter *converter, const AVFrame *frame, int64_t at_us,
                         struct sound *sound, struct error *err)
{
    bool is_first = !converter->context;
    if (is_first) {
        converter->context = ffmpeg_allocated(ff->swr_alloc());
        converter->result = ffmpeg_allocated(ff->av_frame_alloc());
    }
    AVFrame *result = converter->result;
    ff->av_frame_unref(result);
    result->format = AV_SAMPLE_FMT_FLTP;
    result->sample_rate = SOUND_RATE;
    result->ch_layout = (AVChannelLayout)AV_CHANNEL_LAYOUT_STEREO;
    /* The converter compares each frame's layout with the one that it has filled in itself. */
    AVFrame known = *frame;
    if (known.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        ff->av_channel_layout_default(&known.ch_layout, known.ch_layout.nb_channels);
    int status = ff->swr_convert_frame(converter->context, result, &known);
    if (status < 0)
        return ffmpeg_error(err, ERROR_INPUT, status, "cannot convert the sound");

    int64_t start = sound_samples(at_us);
    if (!is_first && llabs(start - converter->next_start) <= SOUND_JOIN_SAMPLES)
        start = converter->next_start;
    converter->next_start = start + result->nb_samples;
    *sound = (struct sound){
        .start = start,
        .count = result->nb_samples,
        .channels = {(const float *)result->data[0], (const float *)result->data[1]},
    };
    return true;
}

void sound_converter_free(struct sound_converter *converter)
{
    if (!converter->context)
        return;
    ff->swr_free(&converter->context);
    ff->av_frame_free(&converter->result);
}
