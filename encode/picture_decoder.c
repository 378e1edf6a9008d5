#include "encode/picture_decoder.h"

#include <string.h>

#include "util/mem.h"
#include "util/thread.h"

/* Xvid's inverse DCT is the quickest on the flat blocks that most of a page is made of. */
#define DECODER_OPTIONS FRAME_LIMIT_OPTION " err_detect=explode idct=xvid"

struct picture_decoder {
    const struct spool *spool;
    struct size size;
    AVCodecContext *jpeg;
    AVCodecContext *png;
    AVPacket *packet;
    AVPacket *shown; /* the bytes that `frame` came from */
    AVFrame *decoded;
    struct scaler scaler;
    AVFrame *frame;
    struct spool_record record; /* the picture in hand */
    enum picture_outcome loaded;
    struct thread helper;
    struct error fault;
};

struct picture_decoder *picture_decoder_new(const struct spool *spool, enum AVPixelFormat format,
                                            struct size size)
{
    struct picture_decoder *decoder = xalloc(sizeof *decoder);
    decoder->spool = spool;
    decoder->size = size;
    decoder->packet = ffmpeg_allocated(ff->av_packet_alloc());
    decoder->shown = ffmpeg_allocated(ff->av_packet_alloc());
    decoder->decoded = ffmpeg_allocated(ff->av_frame_alloc());
    decoder->frame =
        frame_new(format, (struct size){FFALIGN(size.width, 2), FFALIGN(size.height, 2)});
    return decoder;
}

static AVCodecContext *codec_for(struct picture_decoder *decoder, const AVPacket *packet,
                                 struct error *err)
{
    bool is_png = packet->size > 4 && memcmp(packet->data, "\x89PNG", 4) == 0;
    AVCodecContext **codec = is_png ? &decoder->png : &decoder->jpeg;
    if (!*codec) {
        AVCodecParameters parameters = {.codec_type = AVMEDIA_TYPE_VIDEO,
                                        .codec_id = is_png ? AV_CODEC_ID_PNG : AV_CODEC_ID_MJPEG,
                                        .format = AV_PIX_FMT_NONE};
        AVStream stream = {.codecpar = &parameters};
        *codec = ffmpeg_open_decoder(&stream, DECODER_OPTIONS, err);
    }
    return *codec;
}

static bool decode(struct picture_decoder *decoder, struct error *err)
{
    AVCodecContext *codec = codec_for(decoder, decoder->packet, err);
    if (!codec)
        return false;
    /* Otherwise a PNG is taken for a difference from the one before. */
    decoder->packet->flags |= AV_PKT_FLAG_KEY;
    int status = ff->avcodec_send_packet(codec, decoder->packet);
    if (status >= 0)
        status = ff->avcodec_receive_frame(codec, decoder->decoded);
    return status >= 0 || ffmpeg_error(err, ERROR_INPUT, status, "cannot decode a picture");
}

static void show(struct picture_decoder *decoder, const AVFrame *picture)
{
    if (picture->format == AV_PIX_FMT_YUVJ420P)
        frame_narrow_range(decoder->frame, picture);
    else
        frame_paste(decoder->frame, picture, 0, 0);
    frame_repeat_edges(decoder->frame, decoder->size);
}

static void show_centred(struct picture_decoder *decoder, const AVFrame *picture)
{
    struct size size = decoder->size;
    AVFrame *boxed = frame_new(picture->format, size);
    frame_paste(boxed, picture, (size.width - picture->width) / 4 * 2,
                (size.height - picture->height) / 4 * 2);
    show(decoder, boxed);
    frame_free(boxed);
}

static bool convert(struct picture_decoder *decoder, struct error *err)
{
    const AVFrame *picture = decoder->decoded;
    enum AVPixelFormat format =
        decoder->frame->format == AV_PIX_FMT_RGB24 ? AV_PIX_FMT_RGB24 : AV_PIX_FMT_YUVJ420P;
    struct size size = size_fit(frame_size(picture), decoder->size);
    if (picture->format != format || picture->width != size.width || picture->height != size.height)
        picture = scaler_run(&decoder->scaler, picture, format, size, err);
    if (!picture)
        return false;
    if (size.width == decoder->size.width && size.height == decoder->size.height)
        show(decoder, picture);
    else
        show_centred(decoder, picture);
    return true;
}

/* Everything short of touching `frame`, so it can run while that is being encoded. */
static enum picture_outcome load(struct picture_decoder *decoder)
{
    AVPacket *packet = decoder->packet;
    uint32_t size = decoder->record.size;
    ff->av_packet_unref(packet);
    if (size == 0 || ff->av_new_packet(packet, (int)size) < 0) {
        error_record(&decoder->fault, ERROR_INPUT, 0, "cannot decode a picture of %u bytes", size);
        return PICTURE_BROKEN;
    }
    if (!spool_read(decoder->spool, &decoder->record, packet->data, &decoder->fault))
        return PICTURE_BROKEN;
    if (packet->size == decoder->shown->size &&
        memcmp(packet->data, decoder->shown->data, packet->size) == 0)
        return PICTURE_SAME;
    return decode(decoder, &decoder->fault) ? PICTURE_NEW : PICTURE_BROKEN;
}

static void load_ahead(void *context)
{
    struct picture_decoder *decoder = context;
    decoder->loaded = load(decoder);
}

void picture_decoder_prepare(struct picture_decoder *decoder, const struct spool_record *record)
{
    if (decoder->helper.started)
        return;
    decoder->record = *record;
    thread_start(&decoder->helper, "tabcap-decode", load_ahead, decoder);
}

/* Returns whether a picture was being prepared. */
static bool join_helper(struct picture_decoder *decoder)
{
    bool preparing = decoder->helper.started;
    thread_join(&decoder->helper);
    return preparing;
}

enum picture_outcome picture_decoder_run(struct picture_decoder *decoder,
                                         const struct spool_record *record)
{
    if (!join_helper(decoder)) {
        decoder->record = *record;
        decoder->loaded = load(decoder);
    }
    if (decoder->loaded != PICTURE_NEW)
        return decoder->loaded;
    if (!convert(decoder, &decoder->fault))
        return PICTURE_BROKEN;
    FFSWAP(AVPacket *, decoder->packet, decoder->shown);
    return PICTURE_NEW;
}

const char *picture_decoder_fault(const struct picture_decoder *decoder)
{
    return decoder->fault.code ? decoder->fault.message : NULL;
}

AVFrame *picture_decoder_frame(const struct picture_decoder *decoder)
{
    return decoder->shown->size > 0 ? decoder->frame : NULL;
}

void picture_decoder_free(struct picture_decoder *decoder)
{
    if (!decoder)
        return;
    thread_join(&decoder->helper);
    ff->avcodec_free_context(&decoder->jpeg);
    ff->avcodec_free_context(&decoder->png);
    ff->av_packet_free(&decoder->packet);
    ff->av_packet_free(&decoder->shown);
    frame_free(decoder->decoded);
    frame_free(decoder->frame);
    scaler_free(&decoder->scaler);
    free(decoder);
}
