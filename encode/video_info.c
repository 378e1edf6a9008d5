#include "encode/video_info.h"

#include <sys/param.h>

#include "encode/video_reader.h"

/* 54 dB below full scale: above what lossy codecs leave around a sound. */
#define SILENCE_LEVEL 0.002

struct survey {
    struct video_info *info;
    int64_t min_gap_us;
    int64_t end_us;
    int64_t frame_us; /* of the last frame */
    int64_t changed_us;
    AVFrame *still; /* the last picture that differed by more than a caret */
    int64_t still_us;
};

static void add_gap(const struct survey *survey, video_spans *gaps, int64_t start_us,
                    int64_t end_us)
{
    if (end_us - start_us >= survey->min_gap_us)
        VECTOR_PUSH(gaps, (struct video_span){start_us, end_us});
}

static void time_frame(struct survey *survey, int64_t at_us)
{
    struct video_info *info = survey->info;
    int64_t length_us = at_us - survey->frame_us;
    survey->frame_us = at_us;
    if (info->frames++ == 0 || length_us <= 0)
        return;
    info->shortest_frame_us = info->spread_us ? MIN(info->shortest_frame_us, length_us) : length_us;
    info->longest_frame_us = MAX(info->longest_frame_us, length_us);
    info->spread_us += length_us;
}

static void see(struct survey *survey, const struct video_item *item)
{
    struct video_info *info = survey->info;
    time_frame(survey, item->at_us);
    if (!item->changed || item->at_us >= survey->end_us)
        return;
    if (info->distinct_frames++ > 0)
        add_gap(survey, &info->freezes, survey->changed_us, item->at_us);
    survey->changed_us = item->at_us;
    if (survey->still && frame_differs_by_caret(survey->still, item->picture))
        return;
    if (survey->still)
        add_gap(survey, &info->stills, survey->still_us, item->at_us);
    frame_keep(&survey->still, item->picture);
    survey->still_us = item->at_us;
}

static double sample_at(const AVFrame *sound, int channel, int index)
{
    bool planar = ff->av_sample_fmt_is_planar(sound->format);
    const void *plane = sound->extended_data[planar ? channel : 0];
    int at = planar ? index : index * sound->ch_layout.nb_channels + channel;
    switch (sound->format) {
    case AV_SAMPLE_FMT_FLT:
    case AV_SAMPLE_FMT_FLTP:
        return ((const float *)plane)[at];
    case AV_SAMPLE_FMT_S16:
    case AV_SAMPLE_FMT_S16P:
        return ((const int16_t *)plane)[at] / 32768.0;
    case AV_SAMPLE_FMT_S32:
    case AV_SAMPLE_FMT_S32P:
        return ((const int32_t *)plane)[at] / 2147483648.0;
    case AV_SAMPLE_FMT_DBL:
    case AV_SAMPLE_FMT_DBLP:
        return ((const double *)plane)[at];
    default:
        return (((const uint8_t *)plane)[at] - 128) / 128.0;
    }
}

static void hear(struct survey *survey, const AVFrame *sound, int64_t start_us)
{
    struct video_info *info = survey->info;
    video_spans *sounds = &info->sounds;
    for (int i = 0; i < sound->nb_samples; i++) {
        double level = 0;
        for (int channel = 0; channel < sound->ch_layout.nb_channels; channel++)
            level = fmax(level, fabs(sample_at(sound, channel, i)));
        info->audio_peak = fmin(fmax(info->audio_peak, level), 1);
        if (level < SILENCE_LEVEL)
            continue;
        int64_t at_us = MAX(0, start_us + i * SECOND_US / MAX(sound->sample_rate, 1));
        if (sounds->count && at_us - sounds->items[sounds->count - 1].end_us < survey->min_gap_us)
            sounds->items[sounds->count - 1].end_us = at_us;
        else
            VECTOR_PUSH(sounds, (struct video_span){at_us, at_us});
    }
}

static void find_silences(const struct survey *survey)
{
    struct video_info *info = survey->info;
    int64_t quiet_us = 0;
    for (size_t i = 0; i < info->sounds.count; i++) {
        struct video_span *sound = &info->sounds.items[i];
        /* The last packet of sound is padded, and may reach past the last picture. */
        if (sound->start_us < info->duration_us)
            sound->end_us = MIN(sound->end_us, info->duration_us);
        add_gap(survey, &info->silences, quiet_us, sound->start_us);
        quiet_us = sound->end_us;
    }
    add_gap(survey, &info->silences, quiet_us, info->duration_us);
}

static void read_chapters(struct video_info *info, const AVFormatContext *input)
{
    for (unsigned i = 0; i < input->nb_chapters; i++) {
        const AVChapter *chapter = input->chapters[i];
        const AVDictionaryEntry *title = ff->av_dict_get(chapter->metadata, "title", NULL, 0);
        int64_t at_us = ff->av_rescale_q(chapter->start, chapter->time_base, AV_TIME_BASE_Q);
        VECTOR_PUSH(&info->chapters,
                    (struct video_chapter){at_us, xstrdup(title ? title->value : "")});
    }
}

static void conclude(const struct survey *survey, const struct video_reader *reader)
{
    struct video_info *info = survey->info;
    info->width = reader->shown->width;
    info->height = reader->shown->height;
    info->duration_us = MIN(reader->end_us, survey->end_us);
    info->size_bytes = MAX(ff->avio_size(reader->input->pb), 0);
    info->codec = ff->avcodec_get_name(reader->pictures.decoder->codec_id);
    info->damaged_packets = reader->damaged_count;
    add_gap(survey, &info->freezes, survey->changed_us, info->duration_us);
    add_gap(survey, &info->stills, survey->still_us, info->duration_us);
    read_chapters(info, reader->input);
    if (reader->sound.decoder) {
        info->audio_codec = ff->avcodec_get_name(reader->sound.decoder->codec_id);
        find_silences(survey);
    }
}

bool video_info_read_part(const char *path, struct video_span part, int64_t min_gap_us,
                          const struct progress *progress, struct video_info *info,
                          struct error *err)
{
    *info = (struct video_info){0};
    struct survey survey = {.info = info, .min_gap_us = min_gap_us, .end_us = part.end_us};
    struct video_reader *reader = video_reader_open(path, true, progress, err);
    struct video_item item;
    bool ok = reader;
    if (ok && part.start_us > 0)
        video_reader_skip(reader, part.start_us);
    while (ok && !video_reader_is_past(reader, part.end_us) &&
           (ok = video_reader_next(reader, &item, err)) && (item.picture || item.sound)) {
        if (item.picture)
            see(&survey, &item);
        else
            hear(&survey, item.sound, item.at_us);
    }
    if (ok)
        conclude(&survey, reader);
    frame_free(survey.still);
    video_reader_free(reader);
    return ok;
}

bool video_info_read(const char *path, int64_t min_gap_us, const struct progress *progress,
                     struct video_info *info, struct error *err)
{
    return video_info_read_part(path, (struct video_span){0, INT64_MAX}, min_gap_us, progress, info,
                                err);
}

void video_info_free(struct video_info *info)
{
    for (size_t i = 0; i < info->chapters.count; i++)
        free(info->chapters.items[i].name);
    free(info->chapters.items);
    free(info->freezes.items);
    free(info->stills.items);
    free(info->sounds.items);
    free(info->silences.items);
}
