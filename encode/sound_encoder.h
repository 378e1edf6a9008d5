/* Encodes 48 kHz stereo sound into a muxer. One thread at a time. */
#pragma once

#include "encode/muxer.h"
#include "encode/video_format.h"

#define SOUND_RATE 48000

/* Sound this close to where the last stretch ended is joined to it: mending less would only add
 * clicks. The error is measured from the timestamps each time, so it never adds up. */
#define SOUND_JOIN_SAMPLES (SOUND_RATE * 8 / 1000)

/* A stretch of stereo sound. */
struct sound {
    int64_t start; /* in samples from the track's time zero */
    int count;
    const float *channels[2];
};

int64_t sound_samples(int64_t time_us);

/* Takes the first `count` samples off. */
void sound_skip(struct sound *sound, int count);

struct sound_encoder;

/* Adds a stream to `muxer`. With a `bit_rate` of 0 it has the format's own.
 *
 * AAC starts with a packet from before time zero, which an edit list has to hide. For a file that
 * can have none, give `priming`: the packet goes there instead, for the caller to free. The sound
 * is then in step, and its first 20 ms fade in. */
struct sound_encoder *sound_encoder_new(struct muxer *muxer, const struct video_format *format,
                                        int bit_rate, AVPacket **priming, struct error *err);

/* How many samples the track has. */
int64_t sound_encoder_position(const struct sound_encoder *encoder);

/* The loudest sample so far, from 0 to 1. */
double sound_encoder_peak(const struct sound_encoder *encoder);

/* Adds silence up to the start of `sound`, and then what of it lies past the track's end. Both stop
 * at sample `until`. What was used is taken off `sound`. */
bool sound_encoder_add(struct sound_encoder *encoder, struct sound *sound, int64_t until,
                       struct error *err);

bool sound_encoder_add_silence(struct sound_encoder *encoder, int64_t until, struct error *err);

/* Ends the track at sample `until`. */
bool sound_encoder_finish(struct sound_encoder *encoder, int64_t until, struct error *err);

/* Accepts NULL. */
void sound_encoder_free(struct sound_encoder *encoder);
