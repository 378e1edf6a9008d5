/* Named moments of a video. Start the list as {0}. One thread at a time. */
#pragma once

#include "encode/ffmpeg.h"
#include "util/mem.h"

/* Fine enough for a burst of marks to stay at its time. */
#define CHAPTER_TICKS_PER_SECOND 48000

struct chapter {
    int64_t at; /* in ticks */
    char *name;
};

struct chapters {
    VECTOR(struct chapter) list; /* by time */
    int64_t refused_count;
};

/* Names are cut to the 255 bytes that MP4 allows. Chapters past the 10,000th are left out. */
void chapters_add(struct chapters *chapters, int64_t at_us, const char *name);

/* Hands the chapters to a muxer, for a video of this length. */
void chapters_attach(const struct chapters *chapters, AVFormatContext *output, int64_t duration_us);

/* How many chapters a video of this length leaves out: each needs a tick of its own. */
int64_t chapters_lost_count(const struct chapters *chapters, int64_t duration_us);

void chapters_free(struct chapters *chapters);
