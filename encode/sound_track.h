/* Lays the sound of a fragmented MP4 on the video's clock, and encodes it into a muxer. Where
 * there is no sound there is silence. One thread at a time. */
#pragma once

#include "encode/muxer.h"
#include "encode/video_format.h"

struct sound_track;

/* Adds a stream to `muxer`. */
struct sound_track *sound_track_new(struct muxer *muxer, const struct video_format *format,
                                    struct error *err);

/* As video_add_sound. */
void sound_track_add(struct sound_track *track, int64_t origin_us, const void *bytes, size_t size);

/* Encodes the sound that has arrived, but none past `until_us`. */
bool sound_track_advance(struct sound_track *track, int64_t until_us, struct error *err);

/* Ends the track at `duration_us` exactly, and fills the audio fields of `stats`. */
bool sound_track_finish(struct sound_track *track, int64_t duration_us, struct video_stats *stats,
                        struct error *err);

void sound_track_free(struct sound_track *track);
