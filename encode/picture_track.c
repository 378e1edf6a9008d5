#include "encode/picture_track.h"

#include <sys/param.h>

#include "encode/block_quality.h"
#include "encode/gif_palette.h"
#include "encode/h264_repeat.h"
#include "encode/packet_window.h"
#include "util/mem.h"
#include "util/platform.h"

/* What stays for an eighth of a second is at rest. */
#define RESTS_PER_SECOND 8

/* A player seeks by decoding from the key frame before, and a repeat is the quickest frame to
 * decode. So key frames lie from 2 s apart, where everything moves, to 5 s, where little does.
 * While nothing at all has changed since the last, the next can wait as long again. */
#define KEY_INTERVAL_MOVING_S 2.0
#define KEY_INTERVAL_STILL_S 5.0
#define ROUNDING 1e-6

struct picture_track {
    struct muxer *muxer;
    int stream;
    AVCodecContext *encoder;
    AVPacket *packet;
    struct lookahead *lookahead; /* only for a codec with quantisers */
    double finer_at_rest;
    bool writes_repeats;
    struct h264_repeat repeat;
    struct gif_palette *palette; /* only for a GIF */
    AVFrame *left_out;           /* the last frame, if it only made the one before last longer */
    int64_t slot;
    double key_due; /* it grows to 1 from one key frame to the next */
    bool changed_since_key;
};

enum AVPixelFormat picture_track_format(const struct video_codec *codec)
{
    return codec->pixels == AV_PIX_FMT_YUV420P ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_RGB24;
}

/* Threads cost a little more work in all, so they are for machines with cores to spare. */
static int thread_count(void)
{
    int cores = platform_core_count();
    return MIN(MAX(cores / 2, 1), 4);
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
    if (codec->motion_quantiser) {
        ff->av_opt_set_int(encoder->priv_data, "crf", codec->motion_quantiser, 0);
        track->finer_at_rest =
            (double)(codec->motion_quantiser - codec->rest_quantiser) / codec->max_quantiser;
        track->lookahead = lookahead_new(size, MIN(fps / RESTS_PER_SECOND, LOOKAHEAD_MAX_FRAMES));
    }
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
    if (ff->av_new_packet(packet, (int)h264_repeat_max_bytes(&track->repeat)) < 0)
        abort();
    packet->size = (int)h264_repeat_write(&track->repeat, packet->data);
    packet->pts = packet->dts = slot;
    return write_packet(track, err);
}

static bool encode_slot(struct picture_track *track, AVFrame *frame, int64_t slot, bool is_key,
                        struct error *err)
{
    if (track->palette)
        frame = gif_palette_reduce(track->palette, frame);
    frame->pts = slot;
    frame->pict_type = is_key ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    return encode(track, frame, err);
}

/* Whether a file may have to begin with the next frame. */
static bool starts_stretch(const struct picture_track *track)
{
    const struct packet_window *window = track->muxer->window;
    if (!window)
        return track->slot == 0;
    int64_t slots =
        packet_window_key_interval_us(window) * track->encoder->framerate.num / SECOND_US;
    return track->slot % MAX(slots, 1) == 0;
}

/* One comes early where most of the picture is about to be coded finely anyway. */
static bool takes_key_frame(struct picture_track *track, const struct lookahead_frame *frame)
{
    double share = sqrt(frame->changed_share);
    track->key_due += (share / KEY_INTERVAL_MOVING_S + (1 - share) / KEY_INTERVAL_STILL_S) /
                      track->encoder->framerate.num;
    track->changed_since_key |= share > 0;
    double limit = !track->changed_since_key ? 2 : frame->settling_share > 0.5 ? 0.75 : 1;
    bool is_key = starts_stretch(track) || track->key_due > limit - ROUNDING;
    if (is_key) {
        track->key_due = 0;
        track->changed_since_key = false;
    }
    return is_key;
}

static bool write_frame(struct picture_track *track, const struct lookahead_frame *frame,
                        struct error *err)
{
    bool is_key = takes_key_frame(track, frame);
    bool is_repeat = !is_key && frame->changed_share == 0;
    int64_t slot = track->slot++;
    if (is_repeat && track->writes_repeats)
        return write_repeat(track, slot, err);
    if (track->lookahead)
        block_quality_attach(frame, track->finer_at_rest, is_key);
    track->left_out = track->palette && is_repeat ? frame->picture : NULL;
    return track->left_out || encode_slot(track, frame->picture, slot, is_key, err);
}

bool picture_track_add(struct picture_track *track, AVFrame *picture, bool changed,
                       struct error *err)
{
    struct lookahead_frame frame = {.picture = picture, .changed_share = changed};
    if (track->lookahead && !lookahead_push(track->lookahead, changed ? picture : NULL, &frame))
        return true;
    return write_frame(track, &frame, err);
}

bool picture_track_finish(struct picture_track *track, struct error *err)
{
    struct lookahead_frame frame;
    while (track->lookahead && lookahead_drain(track->lookahead, &frame)) {
        if (!write_frame(track, &frame, err))
            return false;
    }
    return (!track->left_out || encode_slot(track, track->left_out, track->slot - 1, false, err)) &&
           encode(track, NULL, err);
}

void picture_track_free(struct picture_track *track)
{
    if (!track)
        return;
    ff->avcodec_free_context(&track->encoder);
    ff->av_packet_free(&track->packet);
    lookahead_free(track->lookahead);
    gif_palette_free(track->palette);
    free(track);
}
