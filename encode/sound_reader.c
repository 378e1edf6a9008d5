/* FFmpeg's demuxer cannot pause at the end of a growing file. Each fragment carries its own times,
 * though, so the header followed by one whole fragment is demuxed as a little file of its own. */
#include "encode/sound_reader.h"

#include <libavutil/intreadwrite.h>
#include <string.h>
#include <sys/param.h>

#include "util/buffer.h"
#include "util/mem.h"

#define BOX_HEADER_BYTES 8
#define MAX_BOX_BYTES (64 << 20)
#define IO_BUFFER_BYTES 4096

struct sound_reader {
    struct buffer arrived; /* starts with a box */
    struct buffer file;    /* the header's boxes, then those of one fragment */
    size_t header_size;
    size_t file_position;
    AVIOContext *io;
    AVFormatContext *demuxer; /* NULL between fragments */
    int stream;
    AVCodecContext *decoder;
    AVPacket *packet;
    AVFrame *frame;
    bool ended;
    struct error fault;
};

struct sound_reader *sound_reader_new(void)
{
    struct sound_reader *reader = xalloc(sizeof *reader);
    reader->packet = ffmpeg_allocated(ff->av_packet_alloc());
    reader->frame = ffmpeg_allocated(ff->av_frame_alloc());
    return reader;
}

void sound_reader_add(struct sound_reader *reader, const void *bytes, size_t size)
{
    if (!reader->fault.code)
        buffer_append(&reader->arrived, bytes, size);
}

/* Moves whole boxes to `file`. Returns true once it holds a fragment. */
static bool gather_fragment(struct sound_reader *reader)
{
    struct buffer *arrived = &reader->arrived;
    while (arrived->size >= BOX_HEADER_BYTES) {
        size_t size = AV_RB32(arrived->data);
        if (size < BOX_HEADER_BYTES || size + reader->file.size > MAX_BOX_BYTES)
            return error_set(&reader->fault, ERROR_INPUT, "the sound is not a fragmented MP4");
        if (size > arrived->size)
            break;
        bool ends_header = memcmp(arrived->data + 4, "moov", 4) == 0;
        bool ends_fragment = memcmp(arrived->data + 4, "mdat", 4) == 0;
        buffer_append(&reader->file, arrived->data, size);
        buffer_consume(arrived, size);
        if (ends_header)
            reader->header_size = reader->file.size;
        if (ends_fragment)
            return true;
    }
    if (reader->ended && arrived->size > 0)
        return error_set(&reader->fault, ERROR_INPUT, "the sound ends in the middle of a fragment");
    return false;
}

static int read_file(void *context, uint8_t *bytes, int capacity)
{
    struct sound_reader *reader = context;
    size_t size = MIN((size_t)capacity, reader->file.size - reader->file_position);
    memcpy(bytes, reader->file.data + reader->file_position, size);
    reader->file_position += size;
    return size ? (int)size : AVERROR_EOF;
}

static bool open_fragment(struct sound_reader *reader)
{
    reader->file_position = 0;
    reader->io =
        ffmpeg_allocated(ff->avio_alloc_context(ffmpeg_allocated(ff->av_mallocz(IO_BUFFER_BYTES)),
                                                IO_BUFFER_BYTES, 0, reader, read_file, NULL, NULL));
    reader->demuxer = ffmpeg_allocated(ff->avformat_alloc_context());
    reader->demuxer->pb = reader->io;
    int status =
        ff->avformat_open_input(&reader->demuxer, "", ff->av_find_input_format("mp4"), NULL);
    if (status < 0)
        return ffmpeg_error(&reader->fault, ERROR_INPUT, status, "cannot read the sound");
    reader->stream = ff->av_find_best_stream(reader->demuxer, AVMEDIA_TYPE_AUDIO, -1, -1, NULL, 0);
    if (reader->stream < 0)
        return error_set(&reader->fault, ERROR_INPUT, "the browser's stream has no sound track");
    if (!reader->decoder)
        reader->decoder =
            ffmpeg_open_decoder(reader->demuxer->streams[reader->stream], "", &reader->fault);
    return reader->decoder;
}

static void close_fragment(struct sound_reader *reader)
{
    ff->avformat_close_input(&reader->demuxer);
    if (reader->io)
        ff->av_free(reader->io->buffer);
    ff->avio_context_free(&reader->io);
    buffer_truncate(&reader->file, reader->header_size);
}

/* Takes one step towards more sound. Returns false if there is none to take. */
static bool feed_decoder(struct sound_reader *reader)
{
    if (!reader->demuxer)
        return gather_fragment(reader) && open_fragment(reader);
    int status = ff->av_read_frame(reader->demuxer, reader->packet);
    if (status == AVERROR_EOF) {
        close_fragment(reader);
        return true;
    }
    if (status >= 0 && reader->packet->stream_index == reader->stream) {
        /* It may ask to skip the start of what the demuxer takes for a whole file. */
        ff->av_packet_free_side_data(reader->packet);
        status = ff->avcodec_send_packet(reader->decoder, reader->packet);
    }
    ff->av_packet_unref(reader->packet);
    return status >= 0 ||
           ffmpeg_error(&reader->fault, ERROR_INPUT, status, "cannot decode the sound");
}

static bool describe_frame(struct sound_reader *reader, struct sound *sound)
{
    const AVFrame *frame = reader->frame;
    if (frame->format != AV_SAMPLE_FMT_FLTP || frame->sample_rate != SOUND_RATE ||
        frame->pts == AV_NOPTS_VALUE || llabs(frame->pts) > INT64_MAX / SOUND_RATE / 2)
        return error_set(&reader->fault, ERROR_INPUT, "the sound is not timed 48 kHz audio");
    int right = frame->ch_layout.nb_channels > 1;
    *sound = (struct sound){
        .start = ff->av_rescale_q(frame->pts, reader->decoder->pkt_timebase,
                                  (AVRational){1, SOUND_RATE}),
        .count = frame->nb_samples,
        .channels = {(const float *)frame->data[0], (const float *)frame->data[right]},
    };
    return true;
}

bool sound_reader_next(struct sound_reader *reader, struct sound *sound)
{
    while (!reader->fault.code) {
        if (reader->decoder && ff->avcodec_receive_frame(reader->decoder, reader->frame) >= 0)
            return describe_frame(reader, sound);
        if (!feed_decoder(reader))
            break;
    }
    return false;
}

const char *sound_reader_fault(const struct sound_reader *reader)
{
    return reader->fault.code ? reader->fault.message : NULL;
}

void sound_reader_end(struct sound_reader *reader)
{
    reader->ended = true;
}

void sound_reader_free(struct sound_reader *reader)
{
    if (!reader)
        return;
    close_fragment(reader);
    ff->avcodec_free_context(&reader->decoder);
    ff->av_packet_free(&reader->packet);
    ff->av_frame_free(&reader->frame);
    buffer_free(&reader->arrived);
    buffer_free(&reader->file);
    free(reader);
}
