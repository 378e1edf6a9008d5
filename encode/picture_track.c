#include "encode/picture_track.h"

#include <sched.h>
#include <sys/param.h>

#include "encode/gif_palette.h"
#include "encode/h264_repeat.h"
#include "util/mem.h"

/* Seeking decodes from the key frame before. Repeats are quick to decode, so a still picture needs
 * fewer key frames. */
#define KEY_INTERVAL_MOVING_S 4
#define KEY_INTERVAL_STILL_S 15

struct picture_track {
    struct muxer *muxer;
    int stream;
    AVCodecContext *encoder;
    AVPacket *packet;
    bool writes_repeats;
    struct h264_repeat repeat;
    struct gif_palette *palette; /* only for a GIF */
    AVFrame *left_out;           /* the last frame, if it only made the one before last longer */
    int64_t slot;
    int64_t key_slot;
    int64_t changes_since_key;
};

enum AVPixelFormat picture_track_format(const struct video_codec *codec)
{
    return codec->pixels == AV_PIX_FMT_YUV420P ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_RGB24;
}

/* Threads cost a little more work in all, so they are for machines with cores to spare. */
static int thread_count(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return MIN(MAX(CPU_COUNT(&cores) / 2, 1), 4);
}

static void describe_pictures(AVCodecContext *encoder, enum AVPixelFormat pixels)
{
    bool is_yuv = pixels == AV_PIX_FMT_YUV420P;
    encoder->pix_fmt = pixels;
    encoder->color_range = is_yuv ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    /* JPEG's own matrix. With BT.709's, Chromium without a GPU shows pure blue 12 levels too dark.
     */
    encoder->colorspace = is_yuv ? AVCOL_SPC_SMPTE170M : AVCOL_SPC_RGB;
    encoder->chroma_sample_location = is_yuv ? AVCHROMA_LOC_CENTER : AVCHROMA_LOC_UNSPECIFIED;
    /* A page's pixels are sRGB. */
    encoder->color_primaries = AVCOL_PRI_BT709;
    encoder->color_trc = AVCOL_TRC_IEC61966_2_1;
    encoder->sample_aspect_ratio = (AVRational){1, 1};
}

struct picture_track *picture_track_new(struct muxer *muxer, const struct video_codec *codec,
                                        struct size size, int fps, struct error *err)
{
    struct picture_track *track = xalloc(sizeof *track);
    track->muxer = muxer;
    track->packet = ffmpeg_allocated(ff->av_packet_alloc());
    AVCodecContext *encoder = track->encoder = ffmpeg_allocated(
        ff->avcodec_alloc_context3(ff->avcodec_find_encoder_by_name(codec->encoder)));
    encoder->width = size.width;
    encoder->height = size.height;
    encoder->time_base = (AVRational){1, fps};
    encoder->framerate = (AVRational){fps, 1};
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    encoder->thread_count = thread_count();
    encoder->thread_type = FF_THREAD_SLICE;
    describe_pictures(encoder, codec->pixels);
    if (!ffmpeg_open_codec(encoder, codec->options, err)) {
        picture_track_free(track);
        return NULL;
    }
    track->writes_repeats =
        encoder->codec_id == AV_CODEC_ID_H264 &&
        h264_repeat_init(&track->repeat, encoder->extradata, encoder->extradata_size);
    if (encoder->codec_id == AV_CODEC_ID_GIF) {
        track->palette = gif_palette_new(size);
        ff->av_opt_set_int(muxer->output->priv_data, "final_delay", 100 / fps, 0);
    }
    track->stream = muxer_add_stream(muxer, encoder);
    return track;
}

static bool write_packet(struct picture_track *track, struct error *err)
{
    track->packet->duration = 1;
    return muxer_write(track->muxer, track->stream, track->packet, track->encoder->time_base, err);
}

/* A NULL frame drains the encoder. */
static bool encode(struct picture_track *track, const AVFrame *frame, struct error *err)
{
    int status = ff->avcodec_send_frame(track->encoder, frame);
    while (status >= 0 &&
           (status = ff->avcodec_receive_packet(track->encoder, track->packet)) >= 0) {
        if (track->writes_repeats)
            h264_repeat_renumber(&track->repeat, track->packet->data, track->packet->size);
        if (track->palette)
            gif_palette_keep_frame(track->packet);
        if (!write_packet(track, err))
            return false;
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           ffmpeg_error(err, ERROR_SYSTEM, status, "cannot encode a frame");
}

static bool write_repeat(struct picture_track *track, int64_t slot, struct error *err)
{
    AVPacket *packet = track->packet;
    if (ff->av_new_packet(packet, H264_REPEAT_MAX_BYTES) < 0)
        abort();
    packet->size = (int)h264_repeat_write(&track->repeat, packet->data);
    packet->pts = packet->dts = slot;
    return write_packet(track, err);
}

static bool encode_slot(struct picture_track *track, AVFrame *frame, int64_t slot,
                        struct error *err)
{
    if (track->palette)
        frame = gif_palette_reduce(track->palette, frame);
    frame->pts = slot;
    frame->pict_type = slot == track->key_slot ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    return encode(track, frame, err);
}

bool picture_track_add(struct picture_track *track, AVFrame *frame, bool changed, struct error *err)
{
    int64_t slot = track->slot++;
    int64_t fps = track->encoder->framerate.num;
    track->changes_since_key += changed;
    bool is_key = slot == 0 || track->changes_since_key >= KEY_INTERVAL_MOVING_S * fps ||
                  slot - track->key_slot >= KEY_INTERVAL_STILL_S * fps;
    if (is_key) {
        track->key_slot = slot;
        track->changes_since_key = 0;
    } else if (!changed && track->writes_repeats) {
        return write_repeat(track, slot, err);
    }
    track->left_out = track->palette && !changed && !is_key ? frame : NULL;
    return track->left_out || encode_slot(track, frame, slot, err);
}

bool picture_track_finish(struct picture_track *track, struct error *err)
{
    return (!track->left_out || encode_slot(track, track->left_out, track->slot - 1, err)) &&
           encode(track, NULL, err);
}

void picture_track_free(struct picture_track *track)
{
    if (!track)
        return;
    ff->avcodec_free_context(&track->encoder);
    ff->av_packet_free(&track->packet);
    gif_palette_free(track->palette);
    free(track);
}
