/* A contact sheet: a storyboard's moments in a grid, each under its time. */
#pragma once

#include "encode/storyboard.h"

/* A storyboard whose `count` moments of a video of this size fill one sheet. */
struct storyboard *sheet_storyboard_new(int count, struct size video_size);

/* Returns an RGB24 picture of at most VIDEO_SHEET_SIDE each way, which the caller frees. */
AVFrame *sheet_draw(const struct storyboard *board);
