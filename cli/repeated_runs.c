#include "cli/repeated_runs.h"

#include <string.h>
#include <unistd.h>

#include "cli/print.h"
#include "cli/run_set.h"
#include "util/files.h"
#include "util/json_write.h"

const struct option_group repeat_options = {
    .title = "Run",
    .size = sizeof(int),
    .rows =
        (const struct option[]){
            {"repeat", OPTION_INTEGER, 0, "N",
             "run N times in fresh pages; each capture's path is a folder for numbered files",
             .min = 1, .max = MAX_RUNS},
            {0},
        },
    .from_environment = true,
};

/* The options of one of the runs. */
struct options {
    struct run_options run;
    struct shared_options shared;
};

static const struct capture_flag {
    const char *name;
    const char *artifact;
    size_t offset; /* of its path */
    const struct run_file_kind *files;
} flags[] = {
    {"performance-trace", "performanceTrace", offsetof(struct options, run.performance_trace),
     &trace_files},
    {"cpu-profile", "cpuProfile", offsetof(struct options, run.cpu_profile), &profile_files},
    {"network-trace", "networkTrace", offsetof(struct options, shared.network_trace),
     &(const struct run_file_kind){"network", ".har"}},
    {"heap-snapshot", "heapSnapshot", offsetof(struct options, run.heap_snapshot),
     &(const struct run_file_kind){"heap", ".json"}},
    {"screenshot", "screenshot", offsetof(struct options, run.screenshot),
     &(const struct run_file_kind){"screenshot", ".png"}},
    {"record", "record", offsetof(struct options, run.record),
     &(const struct run_file_kind){"video", ".mp4"}},
    {"evidence", "evidence", offsetof(struct options, run.evidence),
     &(const struct run_file_kind){"evidence", ".zip"}},
};

static char **path_in(struct options *options, const struct capture_flag *flag)
{
    return (char **)((char *)options + flag->offset);
}

static bool check_folders(struct options *folders, struct error *err)
{
    for (const struct capture_flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        const char *path = *path_in(folders, flag);
        if (path && !files_is_folder(path) &&
            (strchr(basename(path), '.') || access(path, F_OK) == 0))
            return error_set(err, ERROR_USAGE,
                             "with --repeat, --%s names a folder, such as before/, not the file %s",
                             flag->name, path);
    }
    return true;
}

/* Files from an earlier --repeat would be counted among this one's. */
static void remove_older_runs(const char *folder, const struct run_file_kind *kind,
                              const char *first_path)
{
    struct string_list paths = {0};
    run_files_list(folder, kind, true, &paths, NULL);
    for (size_t i = 0; i < paths.count; i++) {
        if (!text_equals(paths.items[i], first_path))
            unlink(paths.items[i]);
    }
    string_list_free(&paths);
}

static void run_numbered(int number, struct options *folders, const struct page_options *page,
                         const struct run_request *request, struct run_result *result)
{
    struct options options = *folders;
    for (const struct capture_flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        char **path = path_in(&options, flag);
        *path = *path ? run_file_path(*path, flag->files, number) : NULL;
    }
    struct run_request numbered = *request;
    numbered.options = &options.run;
    numbered.shared = &options.shared;
    run_once(page, &numbered, result);
    cJSON *saved = json_parse(result->artifacts.data, result->artifacts.size);
    for (const struct capture_flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        char *path = *path_in(&options, flag);
        if (path && number == 1 && json_get(saved, flag->artifact))
            remove_older_runs(*path_in(folders, flag), flag->files, path);
        free(path);
    }
    cJSON_Delete(saved);
}

static void write_folders(struct buffer *out, struct options *folders)
{
    json_write(out, "{");
    for (const struct capture_flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (!*path_in(folders, flag))
            continue;
        json_write_separator(out);
        json_write(out, "%s:{path:%s}", flag->artifact, *path_in(folders, flag));
    }
    json_write(out, "}");
}

bool run_repeatedly(int count, const struct page_options *page, const struct run_request *request,
                    struct run_result *result)
{
    struct options folders = {*request->options, *request->shared};
    if (page->attach)
        return error_set(&result->error, ERROR_USAGE,
                         "--repeat needs a fresh page for each run, so it cannot --attach");
    if (!check_folders(&folders, &result->error))
        return false;
    write_folders(&result->artifacts, &folders);
    json_write(&result->details, ",runs:[");
    for (int number = 1;
         number <= count && progress_step(&request->progress, "repeating",
                                          (double)(number - 1) / count, &result->error);
         number++) {
        struct run_result run = {0};
        run_numbered(number, &folders, page, request, &run);
        json_write_separator(&result->details);
        json_write(&result->details, "{ok:%i,artifacts:%p%p}", !run.error.code, run.artifacts.data,
                   buffer_text(&run.details));
        buffer_puts(&result->report, buffer_text(&run.report));
        xstrset(&result->thrown, run.thrown);
        bool ok = error_forward(&result->error, &run.error);
        run_result_free(&run);
        if (!ok && number > 1)
            print_note("stopped in run %d of %d", number, count);
        if (!ok)
            break;
    }
    json_write(&result->details, "]");
    return !result->error.code;
}
