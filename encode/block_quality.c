#include "encode/block_quality.h"

#include <string.h>
#include <sys/param.h>

#include "util/mem.h"

/* A block that rests was coded finely before. A slightly coarser quantiser lets the encoder skip it
 * at once, and still mends what a moving neighbour does to it. */
#define RESTING_SHARE 0.8

/* On one flat colour, a trace of the picture before shows even if it is two levels deep. Such a
 * block costs next to nothing at any quantiser. */
#define FLAT_SHARE 1.8

static bool is_flat(const AVFrame *picture, int left, int top)
{
    int width = MIN(LOOKAHEAD_BLOCK, picture->width - left);
    const uint8_t *first = picture->data[0] + (ptrdiff_t)top * picture->linesize[0] + left;
    for (int y = 1; y < MIN(LOOKAHEAD_BLOCK, picture->height - top); y++) {
        if (memcmp(first, first + (ptrdiff_t)y * picture->linesize[0], width) != 0)
            return false;
    }
    return memcmp(first, first + 1, width - 1) == 0;
}

static double share_of(const struct lookahead_frame *frame, int x, int y, bool is_key)
{
    enum block_state state = frame->states[y * frame->blocks.width + x];
    if (state == BLOCK_MOVING)
        return 0;
    if (state == BLOCK_RESTING && !is_key)
        return RESTING_SHARE;
    return is_flat(frame->picture, x * LOOKAHEAD_BLOCK, y * LOOKAHEAD_BLOCK) ? FLAT_SHARE : 1;
}

void block_quality_attach(const struct lookahead_frame *frame, double finer, bool is_key)
{
    VECTOR(AVRegionOfInterest) regions = {0};
    for (int y = 0; y < frame->blocks.height; y++) {
        double share_before = 0;
        for (int x = 0; x < frame->blocks.width; x++) {
            double share = share_of(frame, x, y, is_key);
            if (share > 0 && share != share_before)
                VECTOR_PUSH(&regions, (AVRegionOfInterest){
                                          .self_size = sizeof(AVRegionOfInterest),
                                          .top = y * LOOKAHEAD_BLOCK,
                                          .bottom = (y + 1) * LOOKAHEAD_BLOCK,
                                          .left = x * LOOKAHEAD_BLOCK,
                                          .qoffset = {(int)(-1000 * MIN(finer * share, 1)), 1000},
                                      });
            if (share > 0 && regions.items)
                regions.items[regions.count - 1].right = (x + 1) * LOOKAHEAD_BLOCK;
            share_before = share;
        }
    }
    ff->av_frame_remove_side_data(frame->picture, AV_FRAME_DATA_REGIONS_OF_INTEREST);
    size_t size = regions.count * sizeof *regions.items;
    if (size > 0) {
        AVFrameSideData *side = ffmpeg_allocated(
            ff->av_frame_new_side_data(frame->picture, AV_FRAME_DATA_REGIONS_OF_INTEREST, size));
        memcpy(side->data, regions.items, size);
    }
    free(regions.items);
}
