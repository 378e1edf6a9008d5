/* Writes encoded packets to an output file, which the caller finishes. One thread at a time. */
#pragma once

#include "encode/ffmpeg.h"
#include "util/outfile.h"

struct muxer {
    AVFormatContext *output;
    const struct outfile *file;
    /* Whether packets are held back to put the tracks in step. Without it they cost no memory
     * while one track is behind. */
    bool interleaved;
    struct packet_window *window; /* if it is set, packets go there and not to the file */
};

/* `name` is FFmpeg's name for the container. Streams are added next. */
bool muxer_open(struct muxer *muxer, const char *name, const struct outfile *file, bool interleaved,
                struct error *err);

/* Adds a stream for an open encoder, and returns its index. */
int muxer_add_stream(struct muxer *muxer, const AVCodecContext *encoder);

bool muxer_start(struct muxer *muxer, const char *options, struct error *err);

/* Writes a packet whose times are in `time_base`, and leaves it empty. */
bool muxer_write(struct muxer *muxer, int stream, AVPacket *packet, AVRational time_base,
                 struct error *err);

bool muxer_finish(struct muxer *muxer, struct error *err);

/* Accepts a muxer that is {0}. */
void muxer_close(struct muxer *muxer);
