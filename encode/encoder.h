/* The work behind video.h: reads the spool and writes the file, a frame at a time. One thread at a
 * time: a background thread while the page runs, then the thread that finishes the video. */
#pragma once

#include "encode/chapters.h"
#include "encode/frame.h"
#include "encode/spool.h"
#include "encode/storyboard.h"
#include "encode/video_format.h"
#include "util/outfile.h"

/* What a record in the spool holds. */
enum encoder_record {
    ENCODER_PICTURE,
    ENCODER_SOUND,       /* its time is the origin of the sound's stream */
    ENCODER_SOUND_DELAY, /* an int64_t, as for video_delay_sound */
    ENCODER_SAMPLES,     /* floats, as for video_add_samples */
    ENCODER_INPUT,       /* a struct overlay_event */
};

/* The pointers are borrowed for the encoder's life. */
struct encoder_config {
    const struct video_format *format;
    enum video_quality quality;
    int fps;
    struct size size;
    float scale;
    bool audio;
    struct spool *spool;
    const struct outfile *file;
    struct storyboard *storyboard; /* may be NULL */
    struct packet_window *window;  /* may be NULL; it takes the packets in the place of `file` */
    AVPacket **priming;            /* as for sound_encoder_new */
};

struct encoder;

struct encoder *encoder_new(const struct encoder_config *config, struct error *err);

/* Encodes one frame, if the spool holds all pictures before `until_us` and that settles one.
 * Otherwise it sets `*idle`. */
bool encoder_step(struct encoder *encoder, int64_t until_us, bool *idle, struct error *err);

/* The time of the next frame to encode. */
int64_t encoder_time_us(const struct encoder *encoder);

/* Encodes the rest and ends the file. Fills `stats`, but for what happened before the spool. */
bool encoder_finish(struct encoder *encoder, int64_t duration_us, const struct chapters *chapters,
                    const struct progress *progress, struct video_stats *stats, struct error *err);

void encoder_free(struct encoder *encoder);
