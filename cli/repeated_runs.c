#include "cli/repeated_runs.h"

#include <string.h>
#include <unistd.h>

#include "cli/print.h"
#include "cli/run_set.h"
#include "util/files.h"
#include "util/json_value.h"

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
    {"coverage", "coverage", offsetof(struct options, shared.coverage), &coverage_files},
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
    for (const struct capture_flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        char *path = *path_in(&options, flag);
        if (path && number == 1 && json_get(result->artifacts, flag->artifact))
            remove_older_runs(*path_in(folders, flag), flag->files, path);
        free(path);
    }
}

static cJSON *describe_folders(struct options *folders)
{
    cJSON *artifacts = cJSON_CreateObject();
    for (const struct capture_flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (*path_in(folders, flag))
            json_set(&artifacts, "%s:{path:%s}", flag->artifact, *path_in(folders, flag));
    }
    return artifacts;
}

static cJSON *describe_run(const struct run_result *run)
{
    cJSON *object = json_make("{ok:%i}", !run->error.code);
    json_set_take(&object, "artifacts", cJSON_Duplicate(run->artifacts, true));
    json_merge_take(&object, cJSON_Duplicate(run->members, true));
    return object;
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
    result->artifacts = describe_folders(&folders);
    cJSON *runs = json_set_take(&result->members, "runs", cJSON_CreateArray());
    for (int number = 1;
         number <= count && progress_step(&request->progress, "repeating",
                                          (double)(number - 1) / count, &result->error);
         number++) {
        struct run_result run = {0};
        run_numbered(number, &folders, page, request, &run);
        cJSON_AddItemToArray(runs, describe_run(&run));
        buffer_puts(&result->report, buffer_text(&run.report));
        xstrset(&result->thrown, run.thrown);
        bool ok = error_forward(&result->error, &run.error);
        run_result_free(&run);
        if (!ok && number > 1)
            print_note("stopped in run %d of %d", number, count);
        if (!ok)
            break;
    }
    return !result->error.code;
}
