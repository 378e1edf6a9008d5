#include "encode/cut_writer.h"

#include <sys/param.h>
#include <sys/stat.h>

#include "encode/pacer.h"
#include "encode/picture_track.h"
#include "encode/sound_converter.h"
#include "encode/video_reader.h"

/* Times in files are rounded, at the coarsest to a millisecond. */
#define ROUNDING_US MILLISECOND_US
#define SOUND_LEAD_US (100 * MILLISECOND_US)

/* How far one track has come in the plan. */
struct place {
    size_t span;
    int64_t start_us; /* where that span begins in the cut */
};

struct cut_writer {
    const struct cut_source *source;
    const struct cut_settings *settings;
    struct muxer muxer;
    struct picture_track *pictures;
    struct scaler to_rgb;
    struct scaler scaler;
    AVFrame *latest; /* of the source, as it was decoded */
    bool latest_is_new;
    AVFrame *frame; /* the last one encoded */
    int64_t slot;
    int64_t slot_count;
    struct place picture_place;
    struct sound_encoder *sound; /* may be NULL */
    struct sound_converter converter;
    struct place sound_place;
};

static struct video_span span_at(const struct cut_writer *writer, struct place place)
{
    return writer->source->plan->kept.items[place.span];
}

static int64_t end_in_cut_us(const struct cut_writer *writer, struct place place)
{
    struct video_span span = span_at(writer, place);
    return place.start_us + span.end_us - span.start_us;
}

static bool next_span(const struct cut_writer *writer, struct place *place)
{
    if (place->span + 1 == writer->source->plan->kept.count)
        return false;
    *place = (struct place){place->span + 1, end_in_cut_us(writer, *place)};
    return true;
}

/* The moment of the source that the next frame shows. The last frame shows the last moment, which a
 * lower frame rate would otherwise lose. */
static int64_t next_source_us(struct cut_writer *writer)
{
    const video_spans *kept = &writer->source->plan->kept;
    if (writer->slot == writer->slot_count - 1)
        return kept->items[kept->count - 1].end_us - 2 * ROUNDING_US;
    struct place *place = &writer->picture_place;
    int64_t at_us = pacer_slot_time_us(writer->settings->fps, writer->slot);
    while (at_us >= end_in_cut_us(writer, *place) && next_span(writer, place))
        continue;
    return span_at(writer, *place).start_us + at_us - place->start_us;
}

static bool convert_latest(struct cut_writer *writer, struct error *err)
{
    const AVFrame *picture = writer->latest;
    struct size size = writer->settings->size;
    enum AVPixelFormat format = writer->frame->format;
    enum AVColorSpace matrix = picture->colorspace;
    /* A scaler does not change the matrix between two kinds of YUV. */
    if (picture->format != AV_PIX_FMT_RGB24 && matrix != AVCOL_SPC_SMPTE170M &&
        matrix != AVCOL_SPC_BT470BG && matrix != AVCOL_SPC_UNSPECIFIED)
        picture = scaler_run(&writer->to_rgb, picture, AV_PIX_FMT_RGB24, size, err);
    if (picture &&
        (picture->format != format || picture->width != size.width ||
         picture->height != size.height || picture->color_range != writer->frame->color_range))
        picture = scaler_run(&writer->scaler, picture, format, size, err);
    if (!picture)
        return false;
    frame_paste(writer->frame, picture, 0, 0);
    frame_repeat_edges(writer->frame, size);
    return true;
}

/* Encodes the frames that show a moment before `source_us`. */
static bool write_frames(struct cut_writer *writer, int64_t source_us, struct error *err)
{
    while (writer->slot < writer->slot_count && next_source_us(writer) + ROUNDING_US < source_us) {
        bool changed = writer->latest_is_new;
        writer->latest_is_new = false;
        writer->slot++;
        if ((changed && !convert_latest(writer, err)) ||
            !picture_track_add(writer->pictures, writer->frame, changed, err))
            return false;
    }
    return true;
}

static bool take_picture(struct cut_writer *writer, const struct video_item *item,
                         struct error *err)
{
    if (writer->latest && frame_equals(writer->latest, item->picture))
        return true;
    if (writer->latest && !write_frames(writer, item->at_us, err))
        return false;
    frame_keep(&writer->latest, item->picture);
    writer->latest_is_new = true;
    return true;
}

static int64_t duration_us(const struct cut_writer *writer)
{
    return pacer_slot_time_us(writer->settings->fps, writer->slot_count);
}

static bool take_sound(struct cut_writer *writer, const struct video_item *item, struct error *err)
{
    struct sound sound;
    if (!sound_converter_run(&writer->converter, item->sound, item->at_us, &sound, err))
        return false;
    struct place *place = &writer->sound_place;
    do {
        struct video_span span = span_at(writer, *place);
        int64_t until_us = MIN(end_in_cut_us(writer, *place), duration_us(writer));
        struct sound moved = sound;
        moved.start += sound_samples(place->start_us - span.start_us);
        if (moved.count > 0 &&
            !sound_encoder_add(writer->sound, &moved, sound_samples(until_us), err))
            return false;
    } while (sound.start + sound.count > sound_samples(span_at(writer, *place).end_us) &&
             next_span(writer, place));
    return true;
}

static bool is_too_large(const struct cut_writer *writer)
{
    int64_t limit = writer->settings->max_bytes;
    return limit && writer->muxer.output->pb->pos > limit;
}

static bool copy(struct cut_writer *writer, struct video_reader *reader, struct error *err)
{
    const video_spans *kept = &writer->source->plan->kept;
    int64_t end_us = kept->items[kept->count - 1].end_us;
    /* A sound's decoder needs the packet before, too. */
    if (kept->items[0].start_us > SOUND_LEAD_US)
        video_reader_skip(reader, kept->items[0].start_us - SOUND_LEAD_US);
    struct video_item item;
    while (!is_too_large(writer) && !video_reader_is_past(reader, end_us)) {
        if (!video_reader_next(reader, &item, err))
            return false;
        if (!item.picture && !item.sound)
            break;
        if (!(item.picture ? take_picture(writer, &item, err) : take_sound(writer, &item, err)))
            return false;
    }
    return true;
}

static bool start(struct cut_writer *writer, const struct outfile *file, struct error *err)
{
    const struct cut_settings *settings = writer->settings;
    const struct video_format *format = settings->format;
    struct muxer *muxer = &writer->muxer;
    struct size size = {FFALIGN(settings->size.width, 2), FFALIGN(settings->size.height, 2)};
    writer->frame = frame_new(picture_track_format(&settings->codec), size);
    if (!muxer_open(muxer, format->muxer, file, true, err))
        return false;
    writer->pictures = picture_track_new(muxer, &settings->codec, size, settings->fps, err);
    if (!writer->pictures ||
        (writer->source->has_sound &&
         !(writer->sound = sound_encoder_new(muxer, format, settings->sound_bit_rate, NULL, err))))
        return false;
    chapters_attach(writer->source->chapters, muxer->output, duration_us(writer));
    return muxer_start(muxer, format->whole_options, err);
}

static bool finish(struct cut_writer *writer, struct error *err)
{
    bool ok =
        is_too_large(writer) ||
        (write_frames(writer, INT64_MAX, err) && picture_track_finish(writer->pictures, err) &&
         (!writer->sound ||
          sound_encoder_finish(writer->sound, sound_samples(duration_us(writer)), err)));
    return ok && muxer_finish(&writer->muxer, err);
}

bool cut_writer_run(const struct cut_source *source, const struct cut_settings *settings,
                    const struct outfile *file, int64_t *size_bytes, struct error *err)
{
    struct cut_writer writer = {
        .source = source,
        .settings = settings,
        .slot_count = pacer_slot_count(settings->fps, source->plan->duration_us),
    };
    struct video_reader *reader =
        video_reader_open(source->path, source->has_sound, source->progress, err);
    if (reader)
        reader->stage = "encoding";
    bool ok =
        reader && start(&writer, file, err) && copy(&writer, reader, err) && finish(&writer, err);
    struct stat status;
    *size_bytes = stat(outfile_temporary_path(file), &status) == 0 ? status.st_size : 0;

    video_reader_free(reader);
    sound_converter_free(&writer.converter);
    sound_encoder_free(writer.sound);
    picture_track_free(writer.pictures);
    muxer_close(&writer.muxer);
    scaler_free(&writer.to_rgb);
    scaler_free(&writer.scaler);
    frame_free(writer.latest);
    frame_free(writer.frame);
    return ok;
}
