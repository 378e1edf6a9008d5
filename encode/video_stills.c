#include "encode/video_stills.h"

#include "encode/png_writer.h"
#include "encode/sheet.h"
#include "encode/video_reader.h"
#include "util/text.h"

/* Times are shown to the millisecond, and one that is typed back should find the same frame. */
#define ROUNDING_US 500

static struct outfile *open_png(const char *path, struct error *err)
{
    if (text_has_extension(path, ".png"))
        return outfile_open(path, OUTFILE_PLAIN, err);
    error_record(err, ERROR_USAGE, 0, "cannot write %s: the name must end in .png", path);
    return NULL;
}

static bool save(const AVFrame *picture, struct outfile *out, struct video_still *still,
                 struct error *err)
{
    still->width = picture->width;
    still->height = picture->height;
    return png_writer_save(out, picture->data[0], picture->linesize[0], picture->width,
                           picture->height, err);
}

static bool watch(struct video_reader *reader, int count, struct storyboard **board,
                  struct error *err)
{
    struct video_item item;
    while (video_reader_next(reader, &item, err)) {
        if (!item.picture)
            return storyboard_finish(*board, reader->shown, err);
        if (!*board)
            *board = sheet_storyboard_new(count, frame_size(item.picture));
        if (!storyboard_watch(*board, item.picture, item.at_us, item.changed, err))
            break;
    }
    return false;
}

static bool write_sheet(struct video_reader *reader, int count, const char *png_path,
                        struct video_still *still, struct error *err)
{
    struct storyboard *board = NULL;
    struct outfile *out = open_png(png_path, err);
    bool ok = out && watch(reader, av_clip(count, 2, VIDEO_SHEET_MAX_MOMENTS), &board, err);
    if (ok) {
        const struct moment *moments = storyboard_moments(board, &still->count);
        for (int i = 0; i < still->count; i++)
            still->at_us[i] = moments[i].at_us;
        AVFrame *sheet = sheet_draw(board);
        ok = save(sheet, out, still, err);
        frame_free(sheet);
    }
    storyboard_free(board);
    outfile_free(out);
    return ok;
}

bool video_stills_sheet(const char *path, int count, const char *png_path,
                        const struct progress *progress, struct video_still *still,
                        struct error *err)
{
    struct video_reader *reader = video_reader_open(path, false, progress, err);
    bool ok = reader && write_sheet(reader, count, png_path, still, err);
    video_reader_free(reader);
    return ok;
}

bool video_stills_quick_sheet(const char *path, int count, int64_t keys_until_us,
                              const char *png_path, struct error *err)
{
    struct video_reader *reader = video_reader_open(path, false, NULL, err);
    if (!reader)
        return false;
    reader->keys_until_us = keys_until_us;
    bool ok = write_sheet(reader, count, png_path, &(struct video_still){0}, err);
    video_reader_free(reader);
    return ok;
}

static bool find_frame(struct video_reader *reader, int64_t at_us, AVFrame **found,
                       int64_t *found_us, struct error *err)
{
    video_reader_skip(reader, at_us);
    struct video_item item;
    while (video_reader_next(reader, &item, err)) {
        if (!item.picture)
            return at_us <= reader->end_us + ROUNDING_US ||
                   error_set(err, ERROR_USAGE, "%s has no frame at %.3f s: it ends at %.3f s",
                             reader->path, (double)at_us / SECOND_US,
                             (double)reader->end_us / SECOND_US);
        if (*found && item.at_us > at_us + ROUNDING_US)
            return true;
        frame_keep(found, item.picture);
        *found_us = item.at_us;
    }
    return false;
}

bool video_stills_frame(const char *path, int64_t at_us, const char *png_path,
                        const struct progress *progress, struct video_still *still,
                        struct error *err)
{
    AVFrame *found = NULL;
    struct scaler scaler = {0};
    struct video_reader *reader = video_reader_open(path, false, progress, err);
    struct outfile *out = reader ? open_png(png_path, err) : NULL;
    still->count = 1;
    bool ok = out && find_frame(reader, at_us, &found, &still->at_us[0], err);
    if (ok) {
        const AVFrame *rgb = scaler_run(&scaler, found, AV_PIX_FMT_RGB24, frame_size(found), err);
        ok = rgb && save(rgb, out, still, err);
    }
    scaler_free(&scaler);
    frame_free(found);
    outfile_free(out);
    video_reader_free(reader);
    return ok;
}
