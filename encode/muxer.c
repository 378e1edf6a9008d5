#include "encode/muxer.h"

#include "encode/packet_window.h"
#include "util/mem.h"

static bool check(const struct muxer *muxer, int status, struct error *err)
{
    if (!outfile_check(muxer->file, err))
        return false;
    /* A write that failed is the cause, whatever the muxer made of it. */
    if (muxer->output && muxer->output->pb && muxer->output->pb->error < 0)
        status = muxer->output->pb->error;
    return status >= 0 ||
           ffmpeg_error(err, ERROR_SYSTEM, status, "cannot write %s", outfile_path(muxer->file));
}

bool muxer_open(struct muxer *muxer, const char *name, const struct outfile *file, bool interleaved,
                struct error *err)
{
    *muxer = (struct muxer){.file = file, .interleaved = interleaved};
    char *url = xasprintf("file:%s", outfile_temporary_path(file));
    int status = ff->avformat_alloc_output_context2(&muxer->output, NULL, name, url);
    if (status >= 0)
        status = ff->avio_open(&muxer->output->pb, url, AVIO_FLAG_WRITE);
    free(url);
    return check(muxer, status, err);
}

int muxer_add_stream(struct muxer *muxer, const AVCodecContext *encoder)
{
    AVStream *stream = ffmpeg_allocated(ff->avformat_new_stream(muxer->output, NULL));
    if (ff->avcodec_parameters_from_context(stream->codecpar, encoder) < 0)
        abort();
    stream->time_base = encoder->time_base;
    stream->avg_frame_rate = encoder->framerate;
    return stream->index;
}

bool muxer_start(struct muxer *muxer, const char *options, struct error *err)
{
    AVDictionary *parsed = ffmpeg_options(options);
    int status = ff->avformat_write_header(muxer->output, &parsed);
    ff->av_dict_free(&parsed);
    if (muxer->window)
        packet_window_set_streams(muxer->window, muxer->output);
    return check(muxer, status, err);
}

bool muxer_write(struct muxer *muxer, int stream, AVPacket *packet, AVRational time_base,
                 struct error *err)
{
    packet->stream_index = stream;
    ff->av_packet_rescale_ts(packet, time_base, muxer->output->streams[stream]->time_base);
    if (muxer->window) {
        bool ok = packet_window_add(muxer->window, packet, err);
        ff->av_packet_unref(packet);
        return ok;
    }
    int status = muxer->interleaved ? ff->av_interleaved_write_frame(muxer->output, packet)
                                    : ff->av_write_frame(muxer->output, packet);
    ff->av_packet_unref(packet);
    return check(muxer, status, err);
}

bool muxer_finish(struct muxer *muxer, struct error *err)
{
    return check(muxer, ff->av_write_trailer(muxer->output), err) &&
           check(muxer, ff->avio_closep(&muxer->output->pb), err);
}

void muxer_close(struct muxer *muxer)
{
    if (!muxer->output)
        return;
    ff->avio_closep(&muxer->output->pb);
    ff->avformat_free_context(muxer->output);
    muxer->output = NULL;
}
