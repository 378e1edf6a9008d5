#include "encode/sheet.h"

#include <sys/param.h>

#include "encode/font.h"
#include "encode/video.h"
#include "util/wait.h"

#define GAP 8
#define LABEL_HEIGHT 28
#define TEXT_HEIGHT 14
#define MIN_CELL_WIDTH 144 /* room for a label */

static const struct color BACKGROUND = {0x14161B, 1};
static const struct color BORDER = {0x565C6B, 1};
static const struct color TEXT = {0xFFFFFF, 1};

static int rows_for(int count, int columns)
{
    return (count + columns - 1) / columns;
}

static int columns_that_fit(int cell_width)
{
    return (VIDEO_SHEET_SIDE - GAP) / (MAX(cell_width, MIN_CELL_WIDTH) + GAP);
}

struct storyboard *sheet_storyboard_new(int count, struct size video_size)
{
    struct size best = {1, 1};
    for (int columns = 1; columns <= MIN(count, columns_that_fit(0)); columns++) {
        int height = (VIDEO_SHEET_SIDE - GAP) / rows_for(count, columns) - GAP - LABEL_HEIGHT;
        struct size room = {MIN((VIDEO_SHEET_SIDE - GAP) / columns - GAP, video_size.width),
                            MIN(height, video_size.height)};
        struct size size = size_fit(video_size, room);
        if (height > 0 && size.width * size.height > best.width * best.height)
            best = size;
    }
    return storyboard_new(count, best);
}

static void draw_moment(AVFrame *sheet, const struct moment *moment, int x, int y)
{
    const AVFrame *thumbnail = moment->thumbnail;
    char label[32];
    snprintf(label, sizeof label, "%.3f sec", (double)moment->at_us / SECOND_US);
    font_paint(sheet, label, (struct frame_point){x + 2, y + (LABEL_HEIGHT - TEXT_HEIGHT) / 2.0F},
               TEXT_HEIGHT, TEXT);
    y += LABEL_HEIGHT;
    paint_box(sheet, (struct box){x - 1, y - 1, thumbnail->width + 2, thumbnail->height + 2}, 0,
              BORDER);
    frame_paste(sheet, thumbnail, x, y);
}

AVFrame *sheet_draw(const struct storyboard *board)
{
    int count;
    const struct moment *moments = storyboard_moments(board, &count);
    struct size cell = frame_size(moments[0].thumbnail);
    int rows = rows_for(count, columns_that_fit(cell.width));
    int columns = rows_for(count, rows);
    struct size step = {MAX(cell.width, MIN_CELL_WIDTH) + GAP, cell.height + LABEL_HEIGHT + GAP};
    AVFrame *sheet = frame_new(AV_PIX_FMT_RGB24,
                               (struct size){GAP + columns * step.width, GAP + rows * step.height});
    paint_box(sheet, (struct box){0, 0, sheet->width, sheet->height}, 0, BACKGROUND);
    for (int i = 0; i < count; i++)
        draw_moment(sheet, &moments[i], GAP + i % columns * step.width,
                    GAP + i / columns * step.height);
    return sheet;
}
