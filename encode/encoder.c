#include "encode/encoder.h"

#include "encode/overlay.h"
#include "encode/packet_window.h"
#include "encode/picture_decoder.h"
#include "encode/picture_queue.h"
#include "encode/picture_track.h"
#include "encode/sound_track.h"

/* A video without end has no later time in which to catch up. */
#define WINDOW_MAX_LAG_US (500 * MILLISECOND_US)

struct encoder {
    struct encoder_config config;
    struct picture_queue queue;
    struct picture_decoder *decoder;
    struct overlay *overlay;
    AVFrame *frame; /* the last one encoded; the decoder's or the overlay's */
    struct muxer muxer;
    struct picture_track *pictures;
    struct sound_track *sound; /* may be NULL */
    struct buffer bytes;
    int64_t slot; /* the next one to encode */
    int64_t repeated_count;
    int64_t broken_count;
    bool is_late;
    bool finishing;
};

static struct size padded_size(const struct encoder *encoder)
{
    struct size size = encoder->config.size;
    return (struct size){FFALIGN(size.width, 2), FFALIGN(size.height, 2)};
}

static bool open_tracks(struct encoder *encoder, struct error *err)
{
    const struct encoder_config *config = &encoder->config;
    const struct video_format *format = config->format;
    const struct video_codec *codec = &format->codecs[config->quality];
    struct muxer *muxer = &encoder->muxer;
    encoder->decoder =
        picture_decoder_new(config->spool, picture_track_format(codec), config->size);
    if (!muxer_open(muxer, format->muxer, config->file, !format->fragmented, err))
        return false;
    muxer->window = config->window;
    encoder->pictures = picture_track_new(muxer, codec, padded_size(encoder), config->fps, err);
    if (!encoder->pictures)
        return false;
    if (config->audio) {
        struct sound_encoder *sound = sound_encoder_new(muxer, format, 0, config->priming, err);
        if (!sound)
            return false;
        encoder->sound = sound_track_new_take(sound);
    }
    return muxer_start(muxer, format->muxer_options, err);
}

struct encoder *encoder_new(const struct encoder_config *config, struct error *err)
{
    struct encoder *encoder = xalloc(sizeof *encoder);
    encoder->config = *config;
    encoder->queue.pacer.fps = config->fps;
    encoder->overlay = overlay_new(config->scale);
    if (open_tracks(encoder, err))
        return encoder;
    encoder_free(encoder);
    return NULL;
}

static bool take_record(struct encoder *encoder, const struct spool_record *record,
                        struct error *err)
{
    if (record->kind == ENCODER_PICTURE) {
        picture_queue_add(&encoder->queue, record);
        return true;
    }
    char *bytes = buffer_reserve(&encoder->bytes, record->size);
    if (!spool_read(encoder->config.spool, record, bytes, err))
        return false;
    if (encoder->sound && record->kind == ENCODER_SAMPLES)
        return sound_track_add_samples(encoder->sound, record->at_us, (const float *)bytes,
                                       (int)(record->size / sizeof(float) / 2), err);
    if (record->kind == ENCODER_INPUT)
        overlay_add(encoder->overlay, (const struct overlay_event *)bytes);
    else if (encoder->sound && record->kind == ENCODER_SOUND_DELAY)
        sound_track_delay(encoder->sound, record->at_us, *(const int64_t *)bytes);
    else if (encoder->sound)
        sound_track_add(encoder->sound, record->at_us, bytes, record->size);
    return true;
}

static bool read_spool(struct encoder *encoder, struct error *err)
{
    struct spool *spool = encoder->config.spool;
    while (spool_has_next(spool)) {
        struct spool_record record;
        if (!spool_next(spool, &record, err) || !take_record(encoder, &record, err))
            return false;
    }
    return true;
}

/* Decodes the next slot's picture, if it has one, and returns whether that changed the frame. The
 * first good picture is taken whatever its slot. */
static bool update_picture(struct encoder *encoder)
{
    bool changed = false;
    struct spool_record record;
    while (picture_queue_take(&encoder->queue,
                              picture_decoder_frame(encoder->decoder) ? encoder->slot : INT64_MAX,
                              &record)) {
        if (encoder->is_late && picture_queue_peek(&encoder->queue)) {
            packet_window_count_dropped(encoder->config.window, record.at_us);
            continue;
        }
        enum picture_outcome outcome = picture_decoder_run(encoder->decoder, &record);
        changed |= outcome == PICTURE_NEW;
        encoder->broken_count += outcome == PICTURE_BROKEN;
    }
    /* Someone is waiting now, and the page no longer needs the other cores. */
    const struct spool_record *next = picture_queue_peek(&encoder->queue);
    if (encoder->finishing && next)
        picture_decoder_prepare(encoder->decoder, next);
    return changed;
}

int64_t encoder_time_us(const struct encoder *encoder)
{
    return pacer_slot_time_us(encoder->config.fps, encoder->slot);
}

/* Does nothing while there is no good picture. */
static bool encode_slot(struct encoder *encoder, struct error *err)
{
    bool changed = update_picture(encoder);
    AVFrame *page = picture_decoder_frame(encoder->decoder);
    if (!page)
        return true;
    int64_t at_us = encoder_time_us(encoder);
    encoder->slot++;
    encoder->repeated_count += !changed;
    bool redrawn = changed;
    encoder->frame = overlay_apply(encoder->overlay, page, at_us, &redrawn);
    struct storyboard *board = encoder->config.storyboard;
    return picture_track_add(encoder->pictures, encoder->frame, redrawn, err) &&
           (!board || storyboard_watch(board, encoder->frame, at_us, changed, err));
}

static bool encode_sound(struct encoder *encoder, struct error *err)
{
    return !encoder->sound || sound_track_advance(encoder->sound, encoder_time_us(encoder), err);
}

bool encoder_step(struct encoder *encoder, int64_t until_us, bool *idle, struct error *err)
{
    int64_t slot = encoder->slot;
    if (!read_spool(encoder, err))
        return false;
    encoder->is_late = encoder->config.window && slot > 0 &&
                       until_us - encoder_time_us(encoder) > WINDOW_MAX_LAG_US;
    if (slot < picture_queue_settle(&encoder->queue, until_us) && !encode_slot(encoder, err))
        return false;
    spool_release(encoder->config.spool, picture_queue_oldest(&encoder->queue));
    *idle = encoder->slot == slot;
    return encode_sound(encoder, err);
}

static bool fail_for_no_picture(const struct encoder *encoder, struct error *err)
{
    const char *path = outfile_path(encoder->config.file);
    const char *fault = picture_decoder_fault(encoder->decoder);
    if (fault)
        return error_set(err, ERROR_BROWSER, "cannot record %s: no picture was usable: %s", path,
                         fault);
    return error_set(err, ERROR_BROWSER, "cannot record %s: the browser sent no picture", path);
}

static bool encode_rest(struct encoder *encoder, int64_t duration_us,
                        const struct progress *progress, struct error *err)
{
    if (!read_spool(encoder, err))
        return false;
    encoder->finishing = true;
    int64_t first = encoder->slot;
    int64_t count = picture_queue_close(&encoder->queue, duration_us);
    while (encoder->slot < count) {
        double fraction = (double)(encoder->slot - first) / (double)(count - first);
        if (!progress_step(progress, "encoding", fraction, err) || !encode_slot(encoder, err) ||
            !encode_sound(encoder, err))
            return false;
        if (encoder->slot == 0)
            return fail_for_no_picture(encoder, err);
    }
    return true;
}

bool encoder_finish(struct encoder *encoder, int64_t duration_us, const struct chapters *chapters,
                    const struct progress *progress, struct video_stats *stats, struct error *err)
{
    struct storyboard *board = encoder->config.storyboard;
    if (!encode_rest(encoder, duration_us, progress, err) ||
        !picture_track_finish(encoder->pictures, err) ||
        (board && !storyboard_finish(board, encoder->frame, err)))
        return false;
    const struct picture_queue *queue = &encoder->queue;
    stats->width = padded_size(encoder).width;
    stats->height = padded_size(encoder).height;
    stats->fps = encoder->config.fps;
    stats->frames = encoder->slot;
    stats->repeated_frames = encoder->repeated_count;
    stats->dropped_frames = queue->late_count + encoder->broken_count;
    stats->skipped_frames = queue->skipped_count + (int64_t)(queue->placed.count - queue->taken);

    if (encoder->sound && !sound_track_finish(encoder->sound, encoder_time_us(encoder), stats, err))
        return false;
    if (!encoder->config.format->fragmented)
        chapters_attach(chapters, encoder->muxer.output, encoder_time_us(encoder));
    return muxer_finish(&encoder->muxer, err);
}

void encoder_free(struct encoder *encoder)
{
    if (!encoder)
        return;
    sound_track_free(encoder->sound);
    picture_track_free(encoder->pictures);
    muxer_close(&encoder->muxer);
    picture_decoder_free(encoder->decoder);
    overlay_free(encoder->overlay);
    picture_queue_free(&encoder->queue);
    buffer_free(&encoder->bytes);
    free(encoder);
}
