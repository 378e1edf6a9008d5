#include "cli/command.h"

#include <sys/stat.h>

#include "cli/heap_print.h"
#include "cli/print.h"
#include "heap/decode.h"
#include "heap/diff.h"
#include "heap/retainers.h"
#include "heap/summary.h"
#include "util/json_write.h"
#include "util/text.h"

struct decode_choices {
    char *output;
    int64_t min_retained_bytes;
};

static const struct option_group decode_options = {
    .title = "Decoding",
    .size = sizeof(struct decode_choices),
    .rows =
        (const struct option[]){
            {"output", OPTION_PATH, offsetof(struct decode_choices, output), "OUT",
             "the file to write; gzipped if it ends in .gz", .letter = 'o'},
            {"heap-min-retained", OPTION_BYTES, offsetof(struct decode_choices, min_retained_bytes),
             "SIZE", "leave out the nodes that retain less, such as 1kB", .fallback = "0"},
            {0},
        },
};

struct retainer_choices {
    char *id;
    char *class_name;
};

static const struct option_group retainer_options = {
    .title = "Objects",
    .size = sizeof(struct retainer_choices),
    .rows =
        (const struct option[]){
            {"id", OPTION_TEXT, offsetof(struct retainer_choices, id), "N",
             .help = "one node, by the id that the summary or DevTools shows"},
            {"class", OPTION_TEXT, offsetof(struct retainer_choices, class_name), "NAME",
             .help = "every instance of a class, such as \"Detached <div>\""},
            {0},
        },
};

static struct heap *load(const struct invocation *call, size_t operand, struct error *err)
{
    return heap_load_file(call->operands.items[operand], &call->progress, err);
}

static size_t top(const struct invocation *call)
{
    const struct report *report = invocation_options(call, &report_options);
    return report->top;
}

/* Prints the answer if there is one, and frees it. Returns `answered`. */
static bool conclude(const struct invocation *call, bool answered, struct buffer *json,
                     void (*print_tables)(const cJSON *answer))
{
    const struct report *report = invocation_options(call, &report_options);
    if (answered && report->json) {
        print_json(json);
    } else if (answered) {
        cJSON *answer = json_parse(json->data, json->size);
        print_tables(answer);
        cJSON_Delete(answer);
    }
    buffer_free(json);
    return answered;
}

static bool check_output(const char *output, const char *input, struct error *err)
{
    if (!output)
        return error_set(err, ERROR_USAGE, "name the file to write with -o OUT");
    struct stat in, out;
    if (stat(input, &in) == 0 && stat(output, &out) == 0 && S_ISREG(out.st_mode) &&
        in.st_dev == out.st_dev && in.st_ino == out.st_ino)
        return error_set(err, ERROR_USAGE, "-o %s would replace the snapshot itself", output);
    return true;
}

static void print_decoded(const struct invocation *call, const struct heap *heap, const char *path)
{
    const struct report *report = invocation_options(call, &json_options);
    if (report->json) {
        struct buffer json = {0};
        json_write(&json, "{schemaVersion:%d,path:%s,nodeCount:%u,edgeCount:%u}",
                   HEAP_SCHEMA_VERSION, path, heap->node_count, heap->edge_count);
        print_json(&json);
    } else {
        /* Not on standard output, which may be where the file went. */
        print_note("decoded a heap of %u nodes and %u edges to %s", heap->node_count,
                   heap->edge_count, path);
    }
}

static bool run_decode(const struct invocation *call, struct error *err)
{
    const struct decode_choices *choices = invocation_options(call, &decode_options);
    if (!check_output(choices->output, call->operands.items[0], err))
        return false;
    struct outfile *file = outfile_open(choices->output, OUTFILE_GZIP_BY_NAME, err);
    struct heap *heap = file ? load(call, 0, err) : NULL;
    bool ok = heap && heap_decode(heap, file, choices->min_retained_bytes, &call->progress, err) &&
              outfile_finish(file, err);
    if (ok)
        print_decoded(call, heap, choices->output);
    heap_free(heap);
    outfile_free(file);
    return ok;
}

static bool run_summary(const struct invocation *call, struct error *err)
{
    struct buffer json = {0};
    struct heap *heap = load(call, 0, err);
    bool ok = heap && heap_summarize(heap, top(call), &json, err);
    heap_free(heap);
    return conclude(call, ok, &json, heap_print_summary);
}

/* Takes DevTools' "@123" too. */
static bool parse_id(const char *text, uint32_t *id, struct error *err)
{
    const char *digits = text + (*text == '@');
    unsigned long long value = strtoull(digits, NULL, 10);
    *id = value;
    if (!*digits || digits[strspn(digits, "0123456789")] || value > UINT32_MAX)
        return error_set(err, ERROR_USAGE, "--id takes a node's id, such as 4711, not \"%s\"",
                         text);
    return true;
}

static bool run_retainers(const struct invocation *call, struct error *err)
{
    const struct retainer_choices *choices = invocation_options(call, &retainer_options);
    if (!choices->id == !choices->class_name)
        return error_set(err, ERROR_USAGE, "give either --id N or --class NAME");
    uint32_t id = 0;
    if (choices->id && !parse_id(choices->id, &id, err))
        return false;
    struct buffer json = {0};
    struct heap *heap = load(call, 0, err);
    bool ok = heap && (choices->id ? heap_retainers_of_id(heap, id, top(call), &json, err)
                                   : heap_retainers_of_class(heap, choices->class_name, top(call),
                                                             &json, err));
    heap_free(heap);
    return conclude(call, ok, &json, heap_print_retainers);
}

static bool run_diff(const struct invocation *call, struct error *err)
{
    struct buffer json = {0};
    struct heap *before = load(call, 0, err);
    struct heap *after = before ? load(call, 1, err) : NULL;
    bool ok = after && heap_diff(before, after, top(call), &json, err);
    heap_free(before);
    heap_free(after);
    return conclude(call, ok, &json, heap_print_diff);
}

const struct command heap_commands[] = {
    {"heap summary", "FILE", 1, 1, "what fills a heap snapshot", run_summary, {&report_options}},
    {"heap retainers",
     "FILE",
     1,
     1,
     "what keeps an object or a class alive",
     run_retainers,
     {&retainer_options, &report_options}},
    {"heap diff",
     "BEFORE AFTER",
     2,
     2,
     "what came and went between two snapshots",
     run_diff,
     {&report_options}},
    {"heap decode",
     "FILE",
     1,
     1,
     "rewrite a snapshot as flat JSON for jq",
     run_decode,
     {&decode_options, &json_options}},
    {0},
};
