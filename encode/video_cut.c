#include "encode/video_cut.h"

#include <sys/param.h>
#include <sys/stat.h>

#include "encode/cut_writer.h"
#include "encode/pacer.h"
#include "util/text.h"

/* For a source whose frames come at uneven times. */
#define MAX_UNEVEN_FPS 60

/* Ever smaller files. Smooth motion is given up first, and the size of the picture last, so that
 * text stays readable for as long as it can. */
static const struct step {
    int coarser_motion; /* in steps of H.264's quantiser */
    int coarser_rest;
    int max_fps;
    int percent; /* of the width and height */
    int sound_bit_rate;
} STEPS[] = {
    {-4, 0, VIDEO_MAX_FPS, 100, 0}, {0, 3, 60, 100, 0},       {3, 6, 60, 100, 96000},
    {3, 6, 30, 100, 96000},         {6, 9, 30, 100, 64000},   {8, 12, 20, 100, 64000},
    {10, 15, 15, 100, 48000},       {12, 18, 10, 100, 48000}, {12, 18, 10, 75, 32000},
    {12, 18, 10, 50, 32000},        {15, 21, 5, 50, 24000},   {15, 21, 5, 35, 24000},
    {18, 24, 2, 35, 16000},         {18, 24, 2, 25, 16000},   {21, 27, 1, 15, 12000},
};

struct cutter {
    const struct video_cut *cut;
    const struct video_format *format;
    struct video_info info;
    struct cut_plan plan;
    struct chapters chapters;
    struct cut_source source;
    struct outfile *best; /* the finest file so far that fits */
    struct video_cut_result *result;
};

static int source_fps(const struct video_info *info)
{
    if (info->shortest_frame_us == 0)
        return 1;
    bool is_even = info->longest_frame_us - info->shortest_frame_us <= 2 * MILLISECOND_US;
    if (is_even)
        return (int)MAX(1,
                        lround((double)(info->frames - 1) * SECOND_US / (double)info->spread_us));
    return (int)MAX(
        1, MIN(lround((double)SECOND_US / (double)info->shortest_frame_us), MAX_UNEVEN_FPS));
}

static int coarser(const struct video_codec *codec, int quantiser, int steps)
{
    return MIN(quantiser + steps * codec->max_quantiser / 51, codec->max_quantiser);
}

static struct cut_settings settings_at(const struct cutter *cutter, size_t index)
{
    const struct step *step = &STEPS[index];
    const struct video_info *info = &cutter->info;
    struct video_codec codec = cutter->format->codecs[VIDEO_QUALITY_MEDIUM];
    codec.motion_quantiser = coarser(&codec, codec.motion_quantiser, step->coarser_motion);
    codec.rest_quantiser = coarser(&codec, codec.rest_quantiser, step->coarser_rest);
    return (struct cut_settings){
        .format = cutter->format,
        .codec = codec,
        .size = {MAX(info->width * step->percent / 100, 1),
                 MAX(info->height * step->percent / 100, 1)},
        .fps = MIN(MIN(source_fps(info), step->max_fps), cutter->format->max_fps),
        .sound_bit_rate = step->sound_bit_rate,
        .max_bytes = cutter->cut->max_bytes,
    };
}

static bool try_step(struct cutter *cutter, size_t index, bool *fits, struct error *err)
{
    struct cut_settings settings = settings_at(cutter, index);
    int64_t size_bytes = 0;
    struct outfile *file = cutter->best
                               ? outfile_open_replacement(cutter->best, err)
                               : outfile_open(cutter->cut->output_path, OUTFILE_PLAIN, err);
    bool ok = file && cut_writer_run(&cutter->source, &settings, file, &size_bytes, err);
    *fits = ok && (!settings.max_bytes || size_bytes <= settings.max_bytes);
    if (*fits) {
        FFSWAP(struct outfile *, cutter->best, file);
        int fps = settings.fps;
        *cutter->result = (struct video_cut_result){
            .width = FFALIGN(settings.size.width, 2),
            .height = FFALIGN(settings.size.height, 2),
            .fps = fps,
            .duration_us = pacer_slot_time_us(fps, pacer_slot_count(fps, cutter->plan.duration_us)),
            .size_bytes = size_bytes,
            .shortened_count = cutter->plan.shortened_count,
            .reduced = index > 0,
        };
    }
    outfile_free(file);
    return ok;
}

/* The finest step is tried first, and the rest by halves. */
static bool write_finest(struct cutter *cutter, struct error *err)
{
    size_t low = 0;
    size_t high = COUNT_OF(STEPS);
    for (size_t index = 0; low < high; index = (low + high - 1) / 2) {
        bool fits;
        if (!try_step(cutter, index, &fits, err))
            return false;
        if (fits)
            high = index;
        else
            low = index + 1;
    }
    if (!cutter->best)
        return error_set(err, ERROR_CHECK,
                         "%.1f s of %s do not fit in %s: keep less of it, or allow a larger size",
                         (double)cutter->plan.duration_us / SECOND_US, cutter->cut->path,
                         text_bytes((double)cutter->cut->max_bytes).text);
    return outfile_finish(cutter->best, err);
}

/* The chapter that is under way at the cut's start begins with it. */
static void move_chapters(struct cutter *cutter)
{
    const struct video_chapter *items = cutter->info.chapters.items;
    size_t count = cutter->info.chapters.count;
    for (size_t i = 0; i < count && items[i].at_us < cutter->info.duration_us; i++) {
        if (i + 1 == count || items[i + 1].at_us > cutter->cut->from_us)
            chapters_add(&cutter->chapters, cut_plan_place(&cutter->plan, items[i].at_us),
                         items[i].name);
    }
}

static bool plan(struct cutter *cutter, const struct progress *progress, struct error *err)
{
    const struct video_cut *cut = cutter->cut;
    struct video_info *info = &cutter->info;
    struct video_span part = {cut->from_us, cut->to_us ? cut->to_us : INT64_MAX};
    int64_t min_gap_us = cut->max_freeze_us ? cut->max_freeze_us : SECOND_US;
    if (!video_info_read_part(cut->path, part, min_gap_us, progress, info, err))
        return false;
    if (cut->from_us >= info->duration_us)
        return error_set(err, ERROR_USAGE, "%s has nothing from %.3f s on: it ends at %.3f s",
                         cut->path, (double)cut->from_us / SECOND_US,
                         (double)info->duration_us / SECOND_US);
    cutter->plan = cut_plan_make(info, cut->from_us, cut->max_freeze_us);
    move_chapters(cutter);
    cutter->source = (struct cut_source){
        .path = cut->path,
        .plan = &cutter->plan,
        .chapters = &cutter->chapters,
        .has_sound = info->audio_codec && cutter->format->sound_encoder,
        .progress = progress,
    };
    return video_format_check(cutter->format, VIDEO_QUALITY_MEDIUM, cutter->source.has_sound, err);
}

static bool check_request(const struct video_cut *cut, struct error *err)
{
    struct stat input;
    struct stat output;
    if (cut->to_us && cut->to_us <= cut->from_us)
        return error_set(err, ERROR_USAGE, "the cut must end after it begins");
    if (stat(cut->path, &input) == 0 && stat(cut->output_path, &output) == 0 &&
        input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        return error_set(err, ERROR_USAGE, "cannot write %s: it is the video that is being cut",
                         cut->output_path);
    return true;
}

bool video_cut_write(const struct video_cut *cut, const struct progress *progress,
                     struct video_cut_result *result, struct error *err)
{
    struct cutter cutter = {.cut = cut, .result = result};
    cutter.format = video_format_find(cut->output_path, VIDEO_QUALITY_MEDIUM, err);
    bool ok = cutter.format && check_request(cut, err) && plan(&cutter, progress, err) &&
              write_finest(&cutter, err);
    outfile_free(cutter.best);
    chapters_free(&cutter.chapters);
    cut_plan_free(&cutter.plan);
    video_info_free(&cutter.info);
    return ok;
}
