/* tabcap video cut: a recording, made to fit a pull request. */
#include "cli/command.h"
#include "cli/print.h"
#include "encode/video_cut.h"
#include "util/json_write.h"
#include "util/text.h"

#define FIELD(name) offsetof(struct video_cut, name)

static const struct option cut_rows[] = {
    {"output", OPTION_PATH, FIELD(output_path), "FILE", "where to write it: an .mp4, .webm or .gif",
     .letter = 'o'},
    {"from", OPTION_SECONDS, FIELD(from_us), "TIME", "leave out what comes before",
     .takes_zero = true},
    {"to", OPTION_SECONDS, FIELD(to_us), "TIME", "leave out what comes after"},
    {"max-freeze", OPTION_SECONDS, FIELD(max_freeze_us), "TIME",
     "shorten each still and silent stretch to this"},
    {"max-size", OPTION_BYTES, FIELD(max_bytes), "SIZE",
     "lower the quality as far as it takes to fit, such as 10MB"},
    {0},
};

static const struct option_group cut_options = {"Cut", cut_rows, .size = sizeof(struct video_cut)};

static void print_result(const char *path, const struct video_cut_result *result)
{
    print_text("%s: %.3f s, %dx%d at %d FPS, %s", path, (double)result->duration_us / SECOND_US,
               result->width, result->height, result->fps,
               text_bytes((double)result->size_bytes).text);
    if (result->shortened_count)
        print_text("; %d %s shortened", result->shortened_count,
                   result->shortened_count == 1 ? "wait" : "waits");
    print_text("%s\n", result->reduced ? "; the quality was lowered to fit" : "");
}

static void print_result_json(const char *path, const struct video_cut_result *result)
{
    struct buffer json = {0};
    json_write(&json,
               "{schemaVersion:1,path:%s,width:%d,height:%d,fps:%d,durationMs:%.1f,sizeBytes:%lld,"
               "shortenedFreezes:%d,qualityLowered:%i}",
               path, result->width, result->height, result->fps,
               (double)result->duration_us / MILLISECOND_US, (long long)result->size_bytes,
               result->shortened_count, result->reduced);
    print_json(&json);
}

static bool run_cut(const struct invocation *call, struct error *err)
{
    struct video_cut cut = *(const struct video_cut *)invocation_options(call, &cut_options);
    const struct report *report = invocation_options(call, &json_options);
    struct video_cut_result result;
    cut.path = call->operands.items[0];
    if (!cut.output_path)
        return error_set(err, ERROR_USAGE, "\"tabcap video cut\" needs -o FILE");
    if (!cut.max_bytes && option_given(&call->values[0], option_find(&cut_options, "max-size")))
        return error_set(err, ERROR_USAGE, "--max-size must be more than 0");
    if (!video_cut_write(&cut, &call->progress, &result, err))
        return false;
    (report->json ? print_result_json : print_result)(cut.output_path, &result);
    return true;
}

const struct command video_cut_commands[] = {
    {"video cut",
     "FILE",
     1,
     1,
     "trim a video, shorten its waits, or make it fit a size",
     run_cut,
     {&cut_options, &json_options}},
    {0},
};
