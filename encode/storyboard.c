#include "encode/storyboard.h"

#include <string.h>
#include <sys/param.h>

#include "util/mem.h"
#include "util/wait.h"

/* A thumbnail costs about as much as encoding a frame, so only some frames get one: a picture that
 * has come to rest, a cut, and now and then one of a picture that keeps moving. */
#define REST_US (100 * MILLISECOND_US)
#define MOVING_US (400 * MILLISECOND_US)
#define CUT_SPACING_US (50 * MILLISECOND_US)

/* A cut changes a good share of a coarse grid of samples from one frame to the next. */
#define GRID 16
#define CUT_LEVEL 40
#define CUT_SAMPLES (GRID * GRID / 4)

struct storyboard {
    int capacity;
    struct size size;
    struct scaler scaler;
    struct moment *moments; /* with room for one too many */
    int count;
    uint8_t samples[GRID][GRID];
    bool unseen; /* whether the picture has changed since the last thumbnail */
    int64_t unseen_since_us;
    int64_t changed_us;
    int64_t taken_us;
};

struct storyboard *storyboard_new(int count, struct size thumbnail_size)
{
    struct storyboard *board = xalloc(sizeof *board);
    board->capacity = count;
    board->size = thumbnail_size;
    board->moments = xalloc((count + 1) * sizeof *board->moments);
    return board;
}

static bool is_cut(struct storyboard *board, const AVFrame *frame)
{
    bool is_rgb = frame->format == AV_PIX_FMT_RGB24;
    int different = 0;
    for (int row = 0; row < GRID; row++) {
        ptrdiff_t y = (2 * row + 1) * frame->height / (2 * GRID);
        for (int column = 0; column < GRID; column++) {
            int x = (2 * column + 1) * frame->width / (2 * GRID);
            uint8_t luma_or_green =
                frame->data[0][y * frame->linesize[0] + (is_rgb ? 3 * x + 1 : x)];
            different += abs(luma_or_green - board->samples[row][column]) > CUT_LEVEL;
            board->samples[row][column] = luma_or_green;
        }
    }
    return different >= CUT_SAMPLES;
}

/* What would be lost with a moment that has a neighbour on each side. The root keeps a small
 * change, such as a line of text, in the running against a large one. */
static double worth(const struct moment *moment)
{
    double change = MIN(moment->change, moment[1].change);
    double span_us = (double)(moment[1].at_us - moment[-1].at_us);
    return sqrt(change) * span_us * (moment->lasted ? 2 : 1);
}

static void remove_moment(struct storyboard *board, struct moment *moment)
{
    frame_free(moment->thumbnail);
    struct moment *end = board->moments + --board->count;
    memmove(moment, moment + 1, (end - moment) * sizeof *moment);
}

static void remove_least(struct storyboard *board)
{
    struct moment *least = &board->moments[1];
    for (struct moment *moment = least; moment < board->moments + board->count - 1; moment++)
        least = worth(moment) < worth(least) ? moment : least;
    remove_moment(board, least);
    least->change = frame_difference(least[-1].thumbnail, least->thumbnail);
}

static bool take(struct storyboard *board, const AVFrame *frame, struct error *err)
{
    board->unseen = false;
    board->taken_us = board->changed_us;
    const AVFrame *small = scaler_run(&board->scaler, frame, AV_PIX_FMT_RGB24, board->size, err);
    if (!small)
        return false;
    double change =
        board->count ? frame_difference(board->moments[board->count - 1].thumbnail, small) : 1;
    if (change == 0)
        return true;
    AVFrame *thumbnail = frame_new(AV_PIX_FMT_RGB24, board->size);
    frame_paste(thumbnail, small, 0, 0);
    board->moments[board->count++] = (struct moment){board->changed_us, thumbnail, false, change};
    if (board->count > board->capacity)
        remove_least(board);
    return true;
}

bool storyboard_watch(struct storyboard *board, const AVFrame *frame, int64_t at_us, bool changed,
                      struct error *err)
{
    bool wanted = board->count == 0;
    if (changed) {
        board->changed_us = at_us;
        board->unseen_since_us = board->unseen ? board->unseen_since_us : at_us;
        board->unseen = true;
        wanted |= is_cut(board, frame) && at_us - board->taken_us >= CUT_SPACING_US;
        wanted |= at_us - board->unseen_since_us >= MOVING_US;
    }
    bool at_rest = at_us - board->changed_us >= REST_US;
    if ((wanted || (at_rest && board->unseen)) && !take(board, frame, err))
        return false;
    board->moments[board->count - 1].lasted |= at_rest;
    return true;
}

bool storyboard_finish(struct storyboard *board, const AVFrame *last_frame, struct error *err)
{
    return !board->unseen || take(board, last_frame, err);
}

const struct moment *storyboard_moments(const struct storyboard *board, int *count)
{
    *count = board->count;
    return board->moments;
}

void storyboard_free(struct storyboard *board)
{
    if (!board)
        return;
    for (int i = 0; i < board->count; i++)
        frame_free(board->moments[i].thumbnail);
    scaler_free(&board->scaler);
    free(board->moments);
    free(board);
}
