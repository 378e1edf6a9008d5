#include "encode/picture_decoder.h"

#include <string.h>

#include "encode/jpeg_color.h"
#include "util/mem.h"

struct picture_decoder {
    struct size size;
    AVCodecContext *jpeg;
    AVCodecContext *png;
    AVPacket *packet;
    AVPacket *shown; /* the bytes that `frame` came from */
    AVFrame *decoded;
    struct scaler scaler;
    AVFrame *frame;
};

struct picture_decoder *picture_decoder_new(enum AVPixelFormat format, struct size size)
{
    struct picture_decoder *decoder = xalloc(sizeof *decoder);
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
        *codec = ffmpeg_open_decoder(&stream, FRAME_LIMIT_OPTION " err_detect=explode", err);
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
        jpeg_color_convert(decoder->frame, picture);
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

enum picture_outcome picture_decoder_run(struct picture_decoder *decoder, const struct spool *spool,
                                         const struct spool_record *record, struct error *why)
{
    AVPacket *packet = decoder->packet;
    ff->av_packet_unref(packet);
    if (record->size == 0 || ff->av_new_packet(packet, (int)record->size) < 0) {
        error_record(why, ERROR_INPUT, 0, "cannot decode a picture of %u bytes", record->size);
        return PICTURE_BROKEN;
    }
    if (!spool_read(spool, record, packet->data, why))
        return PICTURE_BROKEN;
    if (packet->size == decoder->shown->size &&
        memcmp(packet->data, decoder->shown->data, packet->size) == 0)
        return PICTURE_SAME;

    bool shown = decode(decoder, why) && convert(decoder, why);
    ff->av_frame_unref(decoder->decoded);
    if (!shown)
        return PICTURE_BROKEN;
    decoder->packet = decoder->shown;
    decoder->shown = packet;
    return PICTURE_NEW;
}

AVFrame *picture_decoder_frame(const struct picture_decoder *decoder)
{
    return decoder->shown->size > 0 ? decoder->frame : NULL;
}

void picture_decoder_free(struct picture_decoder *decoder)
{
    if (!decoder)
        return;
    ff->avcodec_free_context(&decoder->jpeg);
    ff->avcodec_free_context(&decoder->png);
    ff->av_packet_free(&decoder->packet);
    ff->av_packet_free(&decoder->shown);
    frame_free(decoder->decoded);
    frame_free(decoder->frame);
    scaler_free(&decoder->scaler);
    free(decoder);
}
