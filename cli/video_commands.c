/* tabcap video info, sheet and frame: a video, for a reader who cannot watch it. */
#include <sys/param.h>

#include "cli/command.h"
#include "cli/print.h"
#include "encode/video_info.h"
#include "encode/video_stills.h"
#include "util/json_write.h"
#include "util/text.h"

struct video_options {
    char *output;
    int count;
    int64_t at_us;
    int64_t min_gap_us;
};

#define FIELD(name) offsetof(struct video_options, name)
#define OUTPUT_ROW                                                                     \
    {                                                                                  \
        "output", OPTION_PATH, FIELD(output), "FILE.png", .help = "where to write it", \
                                                          .letter = 'o'                \
    }

static const struct option info_rows[] = {
    {"min-gap", OPTION_SECONDS, FIELD(min_gap_us), "SECONDS",
     "the shortest freeze or silence that is listed", .fallback = "0.5"},
    {0},
};

static const struct option sheet_rows[] = {
    OUTPUT_ROW,
    {"count", OPTION_INTEGER, FIELD(count), "N", "the most moments to show", .fallback = "12",
     .min = 2, .max = VIDEO_SHEET_MAX_MOMENTS},
    {0},
};

static const struct option frame_rows[] = {
    OUTPUT_ROW,
    {"at", OPTION_SECONDS, FIELD(at_us), "SECONDS", "the time of the frame", .fallback = "0",
     .takes_zero = true},
    {0},
};

static const struct option_group info_options = {"Video", info_rows,
                                                 .size = sizeof(struct video_options)};
static const struct option_group sheet_options = {"Sheet", sheet_rows,
                                                  .size = sizeof(struct video_options)};
static const struct option_group frame_options = {"Frame", frame_rows,
                                                  .size = sizeof(struct video_options)};

static double to_ms(int64_t time_us)
{
    return (double)time_us / MILLISECOND_US;
}

static double to_seconds(int64_t time_us)
{
    return (double)time_us / SECOND_US;
}

static double per_second(int64_t count, const struct video_info *info)
{
    return info->duration_us > 0 ? (double)count / to_seconds(info->duration_us) : 0;
}

static void write_spans(struct buffer *json, const video_spans *spans)
{
    json_write(json, "[");
    for (size_t i = 0; i < spans->count; i++) {
        struct video_span span = spans->items[i];
        json_write_separator(json);
        json_write(json, "{atMs:%.1f,durationMs:%.1f}", to_ms(span.start_us),
                   to_ms(span.end_us - span.start_us));
    }
    json_write(json, "]");
}

static void write_audio(struct buffer *json, const struct video_info *info)
{
    if (!info->audio_codec) {
        buffer_puts(json, "null");
        return;
    }
    json_write(json, "{codec:%s,peak:%.3f,sounds:", info->audio_codec, info->audio_peak);
    write_spans(json, &info->sounds);
    json_write(json, ",silences:");
    write_spans(json, &info->silences);
    json_write(json, "}");
}

static void print_info_json(const struct video_info *info)
{
    struct buffer json = {0};
    json_write(&json,
               "{schemaVersion:1,codec:%s,width:%d,height:%d,durationMs:%.1f,sizeBytes:%lld,",
               info->codec, info->width, info->height, to_ms(info->duration_us),
               (long long)info->size_bytes);
    json_write(&json, "frames:%lld,fps:%.2f,distinctFrames:%lld,distinctFps:%.2f,",
               (long long)info->frames, per_second(info->frames, info),
               (long long)info->distinct_frames, per_second(info->distinct_frames, info));
    json_write(&json, "damagedPackets:%lld,freezes:", (long long)info->damaged_packets);
    write_spans(&json, &info->freezes);
    json_write(&json, ",audio:");
    write_audio(&json, info);
    json_write(&json, ",chapters:[");
    for (size_t i = 0; i < info->chapters.count; i++) {
        const struct video_chapter *chapter = &info->chapters.items[i];
        json_write_separator(&json);
        json_write(&json, "{atMs:%.1f,name:%s}", to_ms(chapter->at_us), chapter->name);
    }
    json_write(&json, "]}");
    print_json(&json);
}

static size_t rows_to_show(size_t count, int top)
{
    return top ? MIN(count, (size_t)top) : count;
}

static void print_list(const char *title, struct table *table, size_t shown, size_t count)
{
    if (count == 0)
        return;
    print_text("\n%s\n", title);
    table_print(table);
    if (shown < count)
        print_text("and %zu more (--top 0 shows all)\n", count - shown);
}

static void print_spans(const char *title, const video_spans *spans, int top)
{
    struct table table = {.align = "rrr"};
    size_t shown = rows_to_show(spans->count, top);
    if (shown > 0)
        table_cells(&table, "From", "To", "Length", NULL);
    for (size_t i = 0; i < shown; i++) {
        struct video_span span = spans->items[i];
        table_cell(&table, "%.3f s", to_seconds(span.start_us));
        table_cell(&table, "%.3f s", to_seconds(span.end_us));
        table_cell(&table, "%.3f s", to_seconds(span.end_us - span.start_us));
    }
    print_list(title, &table, shown, spans->count);
}

static void print_chapters(const struct video_info *info, int top)
{
    struct table table = {.align = "rl"};
    size_t shown = rows_to_show(info->chapters.count, top);
    for (size_t i = 0; i < shown; i++) {
        table_cell(&table, "%.3f s", to_seconds(info->chapters.items[i].at_us));
        table_cell(&table, "%s", info->chapters.items[i].name);
    }
    print_list("Chapters", &table, shown, info->chapters.count);
}

static void print_info(const struct video_info *info, int top)
{
    print_text("%.3f s, %dx%d, %s, %s\n", to_seconds(info->duration_us), info->width, info->height,
               info->codec, text_bytes((double)info->size_bytes).text);
    print_text("Frames: %lld (%.1f a second), distinct: %lld (%.1f a second)\n",
               (long long)info->frames, per_second(info->frames, info),
               (long long)info->distinct_frames, per_second(info->distinct_frames, info));
    if (!info->audio_codec)
        print_text("Sound: no track\n");
    else if (info->sounds.count == 0)
        print_text("Sound: %s, silent throughout\n", info->audio_codec);
    else
        print_text("Sound: %s, peak %.2f\n", info->audio_codec, info->audio_peak);
    if (info->damaged_packets)
        print_text("Damaged packets: %lld\n", (long long)info->damaged_packets);
    print_spans("Freezes", &info->freezes, top);
    print_spans("Sounds", &info->sounds, top);
    if (info->sounds.count > 0)
        print_spans("Silences", &info->silences, top);
    print_chapters(info, top);
}

static bool run_info(const struct invocation *call, struct error *err)
{
    const struct video_options *options = invocation_options(call, &info_options);
    const struct report *report = invocation_options(call, &report_options);
    if (options->min_gap_us < 10 * MILLISECOND_US)
        return error_set(err, ERROR_USAGE, "--min-gap must be 10ms or more");
    struct video_info info;
    bool ok =
        video_info_read(call->operands.items[0], options->min_gap_us, &call->progress, &info, err);
    if (ok && report->json)
        print_info_json(&info);
    else if (ok)
        print_info(&info, report->top);
    video_info_free(&info);
    return ok;
}

static void print_still(const struct invocation *call, const char *path,
                        const struct video_still *still)
{
    const struct report *report = invocation_options(call, &json_options);
    if (!report->json) {
        print_text("%s: %dx%d, at", path, still->width, still->height);
        for (int i = 0; i < still->count; i++)
            print_text("%s %.3f", i ? "," : "", to_seconds(still->at_us[i]));
        print_text(" s\n");
        return;
    }
    struct buffer json = {0};
    json_write(&json, "{schemaVersion:1,path:%s,width:%d,height:%d,moments:[", path, still->width,
               still->height);
    for (int i = 0; i < still->count; i++) {
        json_write_separator(&json);
        json_write(&json, "{atMs:%.1f}", to_ms(still->at_us[i]));
    }
    json_write(&json, "]}");
    print_json(&json);
}

static bool require_output(const struct invocation *call, const struct video_options *options,
                           struct error *err)
{
    return options->output ||
           error_set(err, ERROR_USAGE, "\"tabcap %s\" needs -o FILE.png", call->command->name);
}

static bool run_sheet(const struct invocation *call, struct error *err)
{
    const struct video_options *options = invocation_options(call, &sheet_options);
    struct video_still still;
    if (!require_output(call, options, err) ||
        !video_stills_sheet(call->operands.items[0], options->count, options->output,
                            &call->progress, &still, err))
        return false;
    print_still(call, options->output, &still);
    return true;
}

static bool run_frame(const struct invocation *call, struct error *err)
{
    const struct video_options *options = invocation_options(call, &frame_options);
    struct video_still still;
    if (!require_output(call, options, err) ||
        !video_stills_frame(call->operands.items[0], options->at_us, options->output,
                            &call->progress, &still, err))
        return false;
    print_still(call, options->output, &still);
    return true;
}

const struct command video_commands[] = {
    {"video info",
     "FILE",
     1,
     1,
     "a video's length, distinct frames, freezes, sound and silence",
     run_info,
     {&info_options, &report_options}},
    {"video sheet",
     "FILE",
     1,
     1,
     "a contact sheet of the moments where the picture changes",
     run_sheet,
     {&sheet_options, &json_options}},
    {"video frame",
     "FILE",
     1,
     1,
     "one frame of a video, as a PNG",
     run_frame,
     {&frame_options, &json_options}},
    {0},
};
