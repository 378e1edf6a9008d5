#include "encode/mp4_index.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "encode/muxer.h"

bool mp4_trim_to_fragments(const struct outfile *fragments)
{
    struct {
        uint32_t size;
        char type[4];
    } box;
    int fd = open(outfile_temporary_path(fragments), O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    off_t size = lseek(fd, 0, SEEK_END);
    off_t whole = 0;
    for (off_t at = 0; pread(fd, &box, sizeof box, at) == sizeof box && box.size;) {
        at += be32toh(box.size);
        if (at <= size && memcmp(box.type, "mdat", sizeof box.type) == 0)
            whole = at;
    }
    bool trimmed = whole > 0 && ftruncate(fd, whole) == 0;
    close(fd);
    return trimmed;
}

static void copy_streams(struct muxer *muxer, const AVFormatContext *input)
{
    for (unsigned i = 0; i < input->nb_streams; i++) {
        AVStream *stream = ffmpeg_allocated(ff->avformat_new_stream(muxer->output, NULL));
        if (ff->avcodec_parameters_copy(stream->codecpar, input->streams[i]->codecpar) < 0)
            abort();
        stream->time_base = input->streams[i]->time_base;
    }
}

static bool copy_packets(struct muxer *muxer, AVFormatContext *input, int64_t duration_us,
                         const struct progress *progress, struct error *err)
{
    AVPacket *packet = ffmpeg_allocated(ff->av_packet_alloc());
    bool ok = true;
    int status = 0;
    while (ok && (status = ff->av_read_frame(input, packet)) >= 0) {
        AVRational time_base = input->streams[packet->stream_index]->time_base;
        int64_t end = ff->av_rescale_q(duration_us, AV_TIME_BASE_Q, time_base);
        /* The demuxer does not tell the length of a packet, and the last one's ends the track. */
        packet->duration = FFMIN(end - packet->pts, time_base.den);
        ok = progress_step(progress, "indexing", (double)packet->pts / (double)end, err) &&
             muxer_write(muxer, packet->stream_index, packet, time_base, err);
    }
    ff->av_packet_free(&packet);
    if (ok && status != AVERROR_EOF)
        return ffmpeg_error(err, ERROR_SYSTEM, status, "cannot read %s", input->url);
    return ok;
}

static bool write_priming(struct muxer *muxer, AVPacket *priming, struct error *err)
{
    int sound = ff->av_find_best_stream(muxer->output, AVMEDIA_TYPE_AUDIO, -1, -1, NULL, 0);
    return !priming || sound < 0 ||
           muxer_write(muxer, sound, priming, muxer->output->streams[sound]->time_base, err);
}

bool mp4_index_write(const struct outfile *fragments, AVPacket *priming,
                     const struct chapters *chapters, int64_t duration_us,
                     const struct progress *progress, struct error *err)
{
    struct muxer muxer = {0};
    AVFormatContext *input = ffmpeg_open_file(outfile_temporary_path(fragments), err);
    struct outfile *file = input ? outfile_open_replacement(fragments, err) : NULL;
    bool ok = file && muxer_open(&muxer, "mp4", file, true, err);
    if (ok) {
        copy_streams(&muxer, input);
        chapters_attach(chapters, muxer.output, duration_us);
        ok = muxer_start(&muxer, MP4_INDEX_OPTIONS, err) && write_priming(&muxer, priming, err) &&
             copy_packets(&muxer, input, duration_us, progress, err) && muxer_finish(&muxer, err) &&
             outfile_finish(file, err);
    }
    muxer_close(&muxer);
    outfile_free(file);
    ff->avformat_close_input(&input);
    return ok;
}
