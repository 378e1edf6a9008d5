#include "encode/lookahead.h"

#include <string.h>
#include <sys/param.h>

#include "util/mem.h"

struct lookahead {
    struct size size;
    struct size blocks;
    int depth;
    int64_t pushed_count;
    int drained_count;
    /* For each block, whether it changed: in bit 0 for the newest frame, in bit 1 for the one
     * before, and so on. */
    uint8_t *changes;
    uint8_t *states;
    /* A ring of the frames that differ from the one before. */
    AVFrame *pictures[LOOKAHEAD_MAX_FRAMES + 1];
    int64_t stored_count;
    int64_t released_count;
};

static int block_count(const struct lookahead *lookahead)
{
    return lookahead->blocks.width * lookahead->blocks.height;
}

struct lookahead *lookahead_new(struct size size, int depth)
{
    struct lookahead *lookahead = xalloc(sizeof *lookahead);
    lookahead->size = size;
    lookahead->blocks =
        (struct size){howmany(size.width, LOOKAHEAD_BLOCK), howmany(size.height, LOOKAHEAD_BLOCK)};
    lookahead->depth = depth;
    lookahead->changes = xalloc(block_count(lookahead));
    lookahead->states = xalloc(block_count(lookahead));
    return lookahead;
}

static AVFrame **ring_place(struct lookahead *lookahead, int64_t index)
{
    return &lookahead->pictures[index % (lookahead->depth + 1)];
}

/* Sets bit 0 of the blocks in which two rows of samples differ. */
static void compare_rows(uint8_t *changes, const uint8_t *a, const uint8_t *b, int width, int side)
{
    for (int x = 0; x < width; x += side, changes++) {
        if (!(*changes & 1))
            *changes |= memcmp(a + x, b + x, MIN(side, width - x)) != 0;
    }
}

static bool find_changes(struct lookahead *lookahead, const AVFrame *a, const AVFrame *b)
{
    bool found = false;
    for (int plane = 0; plane < 3; plane++) {
        int shift = plane > 0;
        int side = LOOKAHEAD_BLOCK >> shift;
        int width = AV_CEIL_RSHIFT(lookahead->size.width, shift);
        for (int y = 0; y < AV_CEIL_RSHIFT(lookahead->size.height, shift); y++) {
            const uint8_t *row_a = a->data[plane] + (ptrdiff_t)y * a->linesize[plane];
            const uint8_t *row_b = b->data[plane] + (ptrdiff_t)y * b->linesize[plane];
            if (memcmp(row_a, row_b, width) == 0)
                continue;
            found = true;
            compare_rows(lookahead->changes + (ptrdiff_t)(y / side) * lookahead->blocks.width,
                         row_a, row_b, width, side);
        }
    }
    return found;
}

static void take_in(struct lookahead *lookahead, const AVFrame *picture)
{
    bool is_first = lookahead->stored_count == 0;
    for (int i = 0, count = block_count(lookahead); i < count; i++)
        lookahead->changes[i] = lookahead->changes[i] << 1 | is_first;
    if (picture && (is_first || find_changes(lookahead, picture,
                                             *ring_place(lookahead, lookahead->stored_count - 1))))
        frame_keep(ring_place(lookahead, lookahead->stored_count++), picture);
}

static void let_out(struct lookahead *lookahead, struct lookahead_frame *out)
{
    int count = block_count(lookahead);
    int now = 1 << lookahead->depth;
    int changed_count = 0;
    int settling_count = 0;
    for (int i = 0; i < count; i++) {
        bool changed = lookahead->changes[i] & now;
        bool stays = !(lookahead->changes[i] & (now - 1));
        lookahead->states[i] = !stays ? BLOCK_MOVING : changed ? BLOCK_SETTLING : BLOCK_RESTING;
        changed_count += changed;
        settling_count += changed && stays;
    }
    lookahead->released_count += changed_count > 0;
    *out = (struct lookahead_frame){
        .picture = *ring_place(lookahead, lookahead->released_count - 1),
        .blocks = lookahead->blocks,
        .states = lookahead->states,
        .changed_share = (double)changed_count / count,
        .settling_share = (double)settling_count / count,
    };
}

bool lookahead_push(struct lookahead *lookahead, const AVFrame *picture,
                    struct lookahead_frame *out)
{
    take_in(lookahead, picture);
    if (lookahead->pushed_count++ < lookahead->depth)
        return false;
    let_out(lookahead, out);
    return true;
}

bool lookahead_drain(struct lookahead *lookahead, struct lookahead_frame *out)
{
    while (lookahead->stored_count > 0 && lookahead->drained_count < lookahead->depth) {
        lookahead->drained_count++;
        if (lookahead_push(lookahead, NULL, out))
            return true;
    }
    return false;
}

void lookahead_free(struct lookahead *lookahead)
{
    if (!lookahead)
        return;
    for (size_t i = 0; i < COUNT_OF(lookahead->pictures); i++)
        frame_free(lookahead->pictures[i]);
    free(lookahead->changes);
    free(lookahead->states);
    free(lookahead);
}
