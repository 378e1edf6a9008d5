#include "encode/video_reader.h"

#include <sys/param.h>

#include "util/mem.h"

/* Timestamps past this are damage, and would overflow sums. */
#define MAX_TIME_US (INT64_C(1) << 50)
#define MAX_TRACK_LAG_US (30 * SECOND_US)

static bool open_track(struct video_reader *reader, struct video_reader_track *track,
                       enum AVMediaType type, struct error *err)
{
    int index = ff->av_find_best_stream(reader->input, type, -1, -1, NULL, 0);
    if (index < 0)
        return type == AVMEDIA_TYPE_AUDIO ||
               error_set(err, ERROR_INPUT, "%s has no picture track", reader->path);
    track->stream = reader->input->streams[index];
    struct error why = {0};
    track->decoder = ffmpeg_open_decoder(track->stream, FRAME_LIMIT_OPTION " threads=2", &why);
    return track->decoder ||
           error_set(err, ERROR_INPUT, "cannot read %s: %s", reader->path, why.message);
}

/* A phone stores its picture as the sensor lay, with a matrix that turns it upright. */
static struct turn read_turn(const AVStream *stream)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData *notes = stream->codecpar->coded_side_data;
    int count = stream->codecpar->nb_coded_side_data;
#else
    const AVPacketSideData *notes = stream->side_data;
    int count = stream->nb_side_data;
#endif
    for (int i = 0; i < count; i++) {
        if (notes[i].type != AV_PKT_DATA_DISPLAYMATRIX || notes[i].size < 9 * sizeof(int32_t))
            continue;
        const int32_t *matrix = (const int32_t *)notes[i].data;
        bool swaps = llabs(matrix[1]) > llabs(matrix[0]);
        return (struct turn){swaps, matrix[swaps ? 3 : 0] < 0, matrix[swaps ? 1 : 4] < 0};
    }
    return (struct turn){0};
}

struct video_reader *video_reader_open(const char *path, bool with_sound,
                                       const struct progress *progress, struct error *err)
{
    if (!ffmpeg_load(err))
        return NULL;
    struct video_reader *reader = xalloc(sizeof *reader);
    reader->path = path;
    reader->stage = "decoding";
    reader->progress = progress;
    reader->packet = ffmpeg_allocated(ff->av_packet_alloc());
    reader->decoded = ffmpeg_allocated(ff->av_frame_alloc());
    reader->input = ffmpeg_open_file(path, err);
    if (reader->input && open_track(reader, &reader->pictures, AVMEDIA_TYPE_VIDEO, err) &&
        (!with_sound || open_track(reader, &reader->sound, AVMEDIA_TYPE_AUDIO, err))) {
        reader->turn = read_turn(reader->pictures.stream);
        return reader;
    }
    video_reader_free(reader);
    return NULL;
}

void video_reader_skip(struct video_reader *reader, int64_t at_us)
{
    const AVStream *stream = reader->pictures.stream;
    /* Each frame of a GIF is drawn over the ones before. */
    if (stream->codecpar->codec_id == AV_CODEC_ID_GIF)
        return;
    int64_t time = ff->av_rescale_q(at_us, AV_TIME_BASE_Q, stream->time_base);
    /* Seeking back fails before the first frame, and may leave the file at its end. */
    if (ff->av_seek_frame(reader->input, stream->index, time, AVSEEK_FLAG_BACKWARD) < 0)
        ff->av_seek_frame(reader->input, stream->index, time, 0);
}

static int64_t to_us(const struct video_reader_track *track, int64_t time)
{
    int64_t time_us = ff->av_rescale_q(time, track->stream->time_base, AV_TIME_BASE_Q);
    return time == AV_NOPTS_VALUE ? 0 : MAX(-MAX_TIME_US, MIN(time_us, MAX_TIME_US));
}

static bool skips(struct video_reader *reader, const AVPacket *packet)
{
    if (reader->keys_until_us <= 0 || packet->stream_index != reader->pictures.stream->index)
        return false;
    if (!(packet->flags & AV_PKT_FLAG_KEY))
        return true;
    if (to_us(&reader->pictures, packet->pts) >= reader->keys_until_us)
        reader->keys_until_us = 0;
    return false;
}

/* Hands the next packet to its decoder, or at the end tells the decoders so. */
static bool feed(struct video_reader *reader, struct error *err)
{
    AVPacket *packet = reader->packet;
    int status = ff->av_read_frame(reader->input, packet);
    reader->draining = status < 0;
    reader->damaged_count += status < 0 && status != AVERROR_EOF;
    struct video_reader_track *tracks[] = {&reader->pictures, &reader->sound};
    bool is_skipped = status >= 0 && skips(reader, packet);
    for (size_t i = 0; !is_skipped && i < COUNT_OF(tracks); i++) {
        if (tracks[i]->decoder && (status < 0 || packet->stream_index == tracks[i]->stream->index))
            reader->damaged_count +=
                ff->avcodec_send_packet(tracks[i]->decoder, status < 0 ? NULL : packet) < 0;
    }
    if (status >= 0 && packet->stream_index == reader->pictures.stream->index) {
        int64_t end_us =
            to_us(&reader->pictures, packet->pts) + to_us(&reader->pictures, packet->duration);
        reader->end_us = MAX(reader->end_us, end_us);
    }
    double size = (double)ff->avio_size(reader->input->pb);
    double fraction = size > 0 ? MIN((double)reader->input->pb->pos / size, 1) : 0;
    ff->av_packet_unref(packet);
    return progress_step(reader->progress, reader->stage, fraction, err);
}

static bool receive(struct video_reader *reader, const struct video_reader_track *track)
{
    while (track->decoder) {
        int status = ff->avcodec_receive_frame(track->decoder, reader->decoded);
        if (status >= 0 || status == AVERROR(EAGAIN) || status == AVERROR_EOF)
            return status >= 0;
        reader->damaged_count++;
    }
    return false;
}

static const AVFrame *convert_picture(struct video_reader *reader, struct error *err)
{
    const AVFrame *picture = reader->decoded;
    if (!reader->shown) {
        bool is_yuv =
            picture->format == AV_PIX_FMT_YUV420P || picture->format == AV_PIX_FMT_YUVJ420P;
        reader->format = is_yuv ? picture->format : AV_PIX_FMT_RGB24;
        reader->size = frame_size(picture);
    }
    if (picture->format != reader->format || picture->width != reader->size.width ||
        picture->height != reader->size.height)
        picture = scaler_run(&reader->scaler, picture, reader->format, reader->size, err);
    struct turn turn = reader->turn;
    if (!picture || !(turn.swaps_axes || turn.mirrors_x || turn.mirrors_y))
        return picture;
    frame_turn(&reader->turned, picture, turn);
    return reader->turned;
}

static bool describe_picture(struct video_reader *reader, struct video_item *item,
                             struct error *err)
{
    const AVFrame *picture = convert_picture(reader, err);
    if (!picture)
        return false;
    item->picture = picture;
    item->at_us = to_us(&reader->pictures, reader->decoded->best_effort_timestamp);
    item->changed = !reader->shown || frame_differs(reader->shown, picture);
    /* Where packets do not tell their length, the last frame lasts as long as the one before. */
    if (reader->shown && reader->end_us <= item->at_us)
        reader->end_us = item->at_us + MAX(item->at_us - reader->pictures.at_us, 0);
    reader->pictures.at_us = item->at_us;
    if (item->changed)
        frame_keep(&reader->shown, picture);
    return true;
}

bool video_reader_is_past(const struct video_reader *reader, int64_t at_us)
{
    return reader->pictures.at_us >= at_us &&
           (!reader->sound.decoder || reader->sound.at_us >= at_us ||
            reader->pictures.at_us - at_us > MAX_TRACK_LAG_US);
}

bool video_reader_next(struct video_reader *reader, struct video_item *item, struct error *err)
{
    *item = (struct video_item){0};
    for (;;) {
        if (receive(reader, &reader->pictures))
            return describe_picture(reader, item, err);
        if (receive(reader, &reader->sound)) {
            item->sound = reader->decoded;
            item->at_us = to_us(&reader->sound, reader->decoded->best_effort_timestamp);
            reader->sound.at_us = item->at_us;
            return true;
        }
        if (reader->draining)
            return reader->shown ||
                   error_set(err, ERROR_INPUT, "%s has no picture that can be decoded",
                             reader->path);
        if (!feed(reader, err))
            return false;
    }
}

void video_reader_free(struct video_reader *reader)
{
    if (!reader)
        return;
    ff->avcodec_free_context(&reader->pictures.decoder);
    ff->avcodec_free_context(&reader->sound.decoder);
    ff->avformat_close_input(&reader->input);
    ff->av_packet_free(&reader->packet);
    frame_free(reader->decoded);
    frame_free(reader->shown);
    frame_free(reader->turned);
    scaler_free(&reader->scaler);
    free(reader);
}
