#include <string.h>
#include <sys/stat.h>

#include "cli/budget.h"
#include "cli/run_set.h"
#include "trace/flame.h"
#include "trace/sort.h"
#include "util/files.h"
#include "util/json_write.h"
#include "util/outfile.h"

#define FOLDED_CHUNK_BYTES 65536

struct flame_request {
    char *output;
    bool folded;
};

static const struct option_group flame_options = {
    .title = "Flame graph",
    .size = sizeof(struct flame_request),
    .rows =
        (const struct option[]){
            {"output", OPTION_PATH, offsetof(struct flame_request, output), "FILE",
             "the SVG file to write", .letter = 'o'},
            {"folded", OPTION_FLAG, offsetof(struct flame_request, folded),
             .help = "print collapsed stacks instead, or write them to --output"},
            {0},
        },
};

struct loaded {
    struct trace_file *trace;
    struct cpu_profile profile;
};

static bool build_profile(struct cpu_profile *profile, struct trace_file *file, const char *path,
                          struct error *err)
{
    return cpu_profile_build(profile, file, err) &&
           (profile->threads.count ||
            error_set(err, ERROR_INPUT,
                      "%s holds no JavaScript samples; a trace needs the category "
                      "disabled-by-default-v8.cpu_profiler for them",
                      path));
}

static bool load(struct loaded *loaded, const struct invocation *call, struct error *err)
{
    const char *path = call->operands.items[0];
    loaded->trace = report_read(call, path, err);
    if (!loaded->trace || !build_profile(&loaded->profile, loaded->trace, path, err))
        return false;
    report_warn(trace_file_gaps(loaded->trace), path);
    return true;
}

static void unload(struct loaded *loaded)
{
    cpu_profile_free(&loaded->profile);
    trace_file_free(loaded->trace);
}

static struct figures figures_of(const struct cpu_profile *profile)
{
    const double *owner_us = profile->owner_us;
    return (struct figures){{
        {"durationMs", "Duration", profile->duration_us / 1000},
        {"busyMs", "Busy", (profile->nodes.items[PROFILE_ROOT].total_us - profile->idle_us) / 1000},
        {"appMs", "  the app", owner_us[OWNER_APP] / 1000},
        {"dependencyMs", "  dependencies", owner_us[OWNER_DEPENDENCY] / 1000},
        {"browserMs", "  built-ins and GC", owner_us[OWNER_BROWSER] / 1000},
        {"programMs", "  outside JavaScript", profile->program_us / 1000},
        {"tabcapMs", "  tabcap", owner_us[OWNER_TABCAP] / 1000},
        {"idleMs", "Idle", profile->idle_us / 1000, .more_is_better = true},
    }};
}

static bool analyse_run(struct run_set *set, struct trace_file *file, const char *path,
                        struct error *err)
{
    struct cpu_profile profile = {0};
    bool ok = build_profile(&profile, file, path, err);
    if (ok) {
        struct figures figures = figures_of(&profile);
        run_set_add(set, &figures, &profile);
    }
    cpu_profile_free(&profile);
    return ok;
}

static const struct run_reader profile_runs = {
    {&profile_files, &trace_files}, analyse_run, "busyMs"};

static int compare_totals(const void *left, const void *right, void *context)
{
    const struct profile_function *functions = context;
    const struct profile_function *a = &functions[*(const uint32_t *)left];
    const struct profile_function *b = &functions[*(const uint32_t *)right];
    if (a->total_us != b->total_us)
        return COMPARE(b->total_us, a->total_us);
    return a->self_us != b->self_us ? COMPARE(b->self_us, a->self_us) : COMPARE(a, b);
}

/* Leaves in `hottest` what --owner asks for, in the order of --sort. */
static void choose_functions(struct cpu_profile *profile, const struct function_choice *choice)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->hottest.count; i++) {
        if (function_is_chosen(choice, &profile->functions.items[profile->hottest.items[i]].frame))
            profile->hottest.items[kept++] = profile->hottest.items[i];
    }
    profile->hottest.count = kept;
    if (choice->order == ORDER_TOTAL && kept)
        qsort_r(profile->hottest.items, kept, sizeof *profile->hottest.items, compare_totals,
                profile->functions.items);
}

static void write_summary(struct buffer *json, const struct report *report,
                          const struct loaded *loaded)
{
    const struct cpu_profile *profile = &loaded->profile;
    struct figures figures = figures_of(profile);
    json_write(json, "{schemaVersion:%d", REPORT_SCHEMA_VERSION);
    figures_write(json, figures.all, figures_count(&figures));
    json_write(json, ",sampleCount:%zu,threadCount:%zu,functionCount:%zu", profile->sample_count,
               profile->threads.count, profile->hottest.count);
    report_write_gaps(json, trace_file_gaps(loaded->trace));
    json_write(json, ",functions:[");
    for (size_t i = 0; i < report_rows(report, profile->hottest.count); i++) {
        const struct profile_function *function =
            &profile->functions.items[profile->hottest.items[i]];
        json_write_separator(json);
        json_write(json, "{");
        report_write_frame(json, "name", &function->frame);
        json_write(json, ",thread:%s,selfMs:%.3f,totalMs:%.3f,calledFrom:", function->thread,
                   function->self_us / 1000, function->total_us / 1000);
        if (function->caller == PROFILE_NONE) {
            json_write(json, "null}");
            continue;
        }
        json_write(json, "{");
        report_write_frame(json, "name", &profile->functions.items[function->caller].frame);
        json_write(json, "}}");
    }
    json_write(json, "]");
}

static void print_summary(const struct report *report, const struct cpu_profile *profile)
{
    struct figures figures = figures_of(profile);
    struct table totals = {.align = "lr"};
    for (size_t i = 0; i < figures_count(&figures); i++) {
        if (figures.all[i].value > 0)
            table_cells(&totals, figures.all[i].label, figure_text(figures.all[i]).text, NULL);
    }
    table_cell(&totals, "Samples");
    table_cell(&totals, "%zu", profile->sample_count);
    table_print(&totals);
    if (profile->threads.count > 1)
        print_text("The times of %zu threads are added together.\n", profile->threads.count);
    print_text("\n");

    struct table table = {.align = "rrlll"};
    table_cells(&table, "self", "total", "function", "where", "called from", NULL);
    for (size_t i = 0; i < report_rows(report, profile->hottest.count); i++) {
        const struct profile_function *function =
            &profile->functions.items[profile->hottest.items[i]];
        table_cells(&table, report_ms(function->self_us).text, report_ms(function->total_us).text,
                    NULL);
        report_function_cells(&table, &function->frame, function->thread);
        if (function->caller == PROFILE_NONE) {
            table_cells(&table, "", NULL);
            continue;
        }
        const struct original_frame *caller = &profile->functions.items[function->caller].frame;
        struct buffer label = {0};
        original_frame_label(&label, caller);
        table_cells(&table, label.data, NULL);
        buffer_free(&label);
    }
    table_print(&table);
    report_print_rest(report, profile->hottest.count);
}

static bool run_summary(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &report_options);
    if (!budget_validate(call, err))
        return false;
    if (files_is_folder(call->operands.items[0]))
        return run_set_summarize(call, &profile_runs, true, err);
    struct loaded loaded = {0};
    bool ok = load(&loaded, call, err);
    if (ok) {
        choose_functions(&loaded.profile, invocation_options(call, &function_options));
        struct buffer json = {0};
        write_summary(&json, report, &loaded);
        if (!report->json)
            print_summary(report, &loaded.profile);
        ok = budget_finish(call, &json, err);
    }
    unload(&loaded);
    return ok;
}

/* Without a file, prints. */
static bool write_folded(const struct cpu_profile *profile, struct outfile *file,
                         const struct progress *progress, struct error *err)
{
    struct buffer lines = {0};
    bool ok = true;
    for (uint32_t node = 0; ok && node < profile->nodes.count; node++) {
        flame_write_folded(profile, node, &lines);
        if (lines.size < FOLDED_CHUNK_BYTES && node + 1 < profile->nodes.count)
            continue;
        if (file)
            ok = outfile_drain(file, &lines, err);
        else
            print_text("%s", buffer_text(&lines));
        buffer_truncate(&lines, 0);
        ok = ok && progress_step(progress, "writing", (double)node / profile->nodes.count, err);
    }
    buffer_free(&lines);
    return ok;
}

static bool write_svg(const struct cpu_profile *profile, const char *title, struct outfile *file,
                      struct error *err)
{
    struct buffer svg = {0};
    flame_write_svg(profile, title, &svg);
    bool ok = outfile_drain(file, &svg, err);
    buffer_free(&svg);
    return ok;
}

static bool is_same_file(const char *path, const char *other_path)
{
    struct stat one, other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool run_flame(const struct invocation *call, struct error *err)
{
    const struct flame_request *request = invocation_options(call, &flame_options);
    const char *path = call->operands.items[0];
    if (!request->output && !request->folded)
        return error_set(err, ERROR_USAGE, "\"tabcap profile flame\" needs -o OUT.svg or --folded");
    if (request->output && is_same_file(request->output, path))
        return error_set(err, ERROR_USAGE, "--output would replace %s itself", path);
    struct outfile *file =
        request->output ? outfile_open(request->output, OUTFILE_PLAIN, err) : NULL;
    struct loaded loaded = {0};
    bool ok = (file || !request->output) && load(&loaded, call, err) &&
              (request->folded ? write_folded(&loaded.profile, file, &call->progress, err)
                               : write_svg(&loaded.profile, basename(path), file, err)) &&
              (!file || outfile_finish(file, err));
    outfile_free(file);
    unload(&loaded);
    return ok;
}

static bool run_diff(const struct invocation *call, struct error *err)
{
    return run_set_diff(call, &profile_runs, err);
}

const struct command profile_commands[] = {
    {"profile summary",
     "FILE",
     1,
     1,
     "the hottest functions of a CPU profile, a trace or a folder of them",
     run_summary,
     {&report_options, &function_options, &source_map_options, &budget_options}},
    {"profile flame",
     "FILE",
     1,
     1,
     "a flame graph of a CPU profile or a trace",
     run_flame,
     {&flame_options, &source_map_options}},
    {"profile diff",
     "BEFORE AFTER",
     2,
     2,
     "the functions that got slower or faster",
     run_diff,
     {&report_options, &function_options, &source_map_options, &change_budget_options}},
    {0},
};
