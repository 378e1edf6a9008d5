/* Decodes an MP4, WebM or GIF file. What cannot be decoded is skipped and counted, so a recording
 * that was cut off can be read up to there. One thread at a time. */
#pragma once

#include "encode/frame.h"
#include "util/progress.h"

/* One decoded frame. It stays the reader's, until the next call. */
struct video_item {
    const AVFrame *picture; /* upright; RGB24 or 4:2:0, of the first one's format and size */
    const AVFrame *sound;   /* both are NULL at the end of the file */
    int64_t at_us;
    bool changed; /* whether the picture differs from the last that did, beyond compression */
};

struct video_reader_track {
    AVStream *stream; /* NULL if the file has none, or it is not wanted */
    AVCodecContext *decoder;
    int64_t at_us; /* of the last frame that was given out */
};

/* The first fields are there to be read. */
struct video_reader {
    AVFormatContext *input;
    struct video_reader_track pictures;
    struct video_reader_track sound;
    AVFrame *shown; /* the last picture that was `changed`; NULL before the first */
    int64_t end_us; /* of the pictures that have been read */
    int64_t damaged_count;

    int64_t keys_until_us; /* before this only key frames are decoded; the caller may set it */
    const char *stage;     /* for the progress line; the caller may change it */

    const char *path;
    const struct progress *progress;
    AVPacket *packet;
    AVFrame *decoded;
    struct scaler scaler;
    struct turn turn;
    enum AVPixelFormat format; /* these two are the first picture's, before the turn */
    struct size size;
    AVFrame *turned;
    bool draining;
};

/* Borrows `path` and `progress`. */
struct video_reader *video_reader_open(const char *path, bool with_sound,
                                       const struct progress *progress, struct error *err);

/* Before anything is read: skips to a key frame at or before `at_us`, where the file allows. */
void video_reader_skip(struct video_reader *reader, int64_t at_us);

/* Whether both tracks have been read up to `at_us`. A sound track that lags far behind has ended.
 */
bool video_reader_is_past(const struct video_reader *reader, int64_t at_us);

/* Fails at the end of a file that gave no picture. */
bool video_reader_next(struct video_reader *reader, struct video_item *item, struct error *err);

void video_reader_free(struct video_reader *reader);
