/* Joins the fragmented MP4 streams of one screen recorder after another into one stream: the first
 * header stands for all, and later fragments are moved in time. Pure. Start one as {0}. */
#pragma once

#include <stdint.h>

#include "util/buffer.h"

struct sound_splice {
    struct buffer unfinished; /* the start of a box; free it at the end */
    bool has_header;
    int64_t shift_us;
};

/* Appends to `out` the boxes that these bytes complete. */
void sound_splice_add(struct sound_splice *splice, const void *bytes, size_t size,
                      struct buffer *out);

/* What is added from now on is a new stream, which began `shift_us` after the first. */
void sound_splice_restart(struct sound_splice *splice, int64_t shift_us);
