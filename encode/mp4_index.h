/* While it is recorded, an MP4 is a row of fragments, so that it plays even if we are killed. At
 * the end its packets are copied into an ordinary MP4 with the index in front, which starts at
 * once and seeks in every player. */
#pragma once

#include "encode/chapters.h"
#include "util/outfile.h"
#include "util/progress.h"

/* Cuts off a fragment that was written only in part. False if no whole one is left. */
bool mp4_trim_to_fragments(const struct outfile *fragments);

/* Writes the file that `fragments` would become, and leaves `fragments` itself unfinished. */
bool mp4_index_write(const struct outfile *fragments, const struct chapters *chapters,
                     int64_t duration_us, const struct progress *progress, struct error *err);
