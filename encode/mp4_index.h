/* While it is recorded, an MP4 is a row of fragments, so that it plays even if we are killed. At
 * the end its packets are copied into an ordinary MP4 with the index in front, which starts at
 * once and seeks in every player. */
#pragma once

#include "encode/chapters.h"
#include "util/outfile.h"
#include "util/progress.h"

/* The edit list says where the sound begins. Without one, Apple's players assume the delay of their
 * own AAC encoder, and play the sound early. */
#define MP4_INDEX_OPTIONS \
    "movflags=+faststart use_editlist=1 movie_timescale=" AV_STRINGIFY(CHAPTER_TICKS_PER_SECOND)

/* Cuts off a fragment that was written only in part. False if no whole one is left. */
bool mp4_trim_to_fragments(const struct outfile *fragments);

/* Writes the file that `fragments` would become, and leaves `fragments` itself unfinished.
 * `priming` is the packet that sound_encoder_new set aside, or NULL. */
bool mp4_index_write(const struct outfile *fragments, AVPacket *priming,
                     const struct chapters *chapters, int64_t duration_us,
                     const struct progress *progress, struct error *err);
