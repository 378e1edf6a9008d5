/* Lays the sound of a fragmented MP4 on the video's clock, and hands it to an encoder. Where
 * there is no sound there is silence. One thread at a time. */
#pragma once

#include "encode/sound_encoder.h"

struct sound_track;

struct sound_track *sound_track_new_take(struct sound_encoder *encoder);

/* As video_add_sound. */
void sound_track_add(struct sound_track *track, int64_t origin_us, const void *bytes, size_t size);

/* As video_add_samples. They are encoded at once. */
bool sound_track_add_samples(struct sound_track *track, int64_t at_us, const float *samples,
                             int count, struct error *err);

/* As video_delay_sound. */
void sound_track_delay(struct sound_track *track, int64_t from_us, int64_t delay_us);

/* Encodes the sound that has arrived, but none past `until_us`. */
bool sound_track_advance(struct sound_track *track, int64_t until_us, struct error *err);

/* Ends the track at `duration_us` exactly, and fills the audio fields of `stats`. */
bool sound_track_finish(struct sound_track *track, int64_t duration_us, struct video_stats *stats,
                        struct error *err);

void sound_track_free(struct sound_track *track);
