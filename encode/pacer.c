#include "encode/pacer.h"

#include <sys/param.h>

#include "util/wait.h"

/* A slot shows a picture taken up to this long after it: half a frame of a 60 Hz display. */
#define EARLY_US (SECOND_US / 120)

/* Timestamps that jitter around the border of two slots put two pictures in one slot and none in
 * the next. A picture this close to the border moves on instead, and so the whole stream comes to
 * rest on the later side. */
#define JITTER_US (12 * MILLISECOND_US)

int64_t pacer_slot_count(int fps, int64_t duration_us)
{
    return MAX(1, (duration_us * fps + SECOND_US / 2) / SECOND_US);
}

int64_t pacer_slot_time_us(int fps, int64_t slot)
{
    return slot * SECOND_US / fps;
}

/* The first slot that may show a picture; negative before the video's start. */
static int64_t earliest_slot(const struct pacer *pacer, int64_t at_us)
{
    int64_t scaled = (at_us - MIN(EARLY_US, SECOND_US / 2 / pacer->fps)) * pacer->fps;
    return scaled / SECOND_US + (scaled % SECOND_US > 0);
}

static int64_t choose_slot(const struct pacer *pacer, int64_t at_us)
{
    int64_t slot = earliest_slot(pacer, at_us);
    if (slot > pacer->last_slot)
        return slot;
    bool last_is_in_time = earliest_slot(pacer, pacer->last_at_us) >= 0;
    bool near_next = earliest_slot(pacer, at_us + JITTER_US) > pacer->last_slot;
    return pacer->last_slot + (last_is_in_time && near_next);
}

int64_t pacer_place(struct pacer *pacer, int64_t at_us)
{
    if (pacer->started && at_us < pacer->last_at_us)
        return PACER_TOO_LATE;
    /* A picture that missed its slot still shows: on a still page no other will follow it. */
    int64_t slot = pacer->started ? MAX(choose_slot(pacer, at_us), pacer->settled) : 0;
    pacer->started = true;
    pacer->last_at_us = at_us;
    pacer->last_slot = slot;
    return slot;
}

int64_t pacer_settle(struct pacer *pacer, int64_t until_us)
{
    if (pacer->started)
        pacer->settled = MAX(pacer->settled, pacer_slot_count(pacer->fps, until_us) - 1);
    return pacer->settled;
}
