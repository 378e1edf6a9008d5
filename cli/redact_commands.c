/* Redaction after the fact. */
#include "capture/evidence/saved_file.h"
#include "cli/command.h"
#include "cli/print.h"
#include "util/json_write.h"

#define SCHEMA_VERSION 1

struct redact_options {
    char *output;
    struct string_list secret_env;
    bool evidence_sources;
};

#define FIELD(name) offsetof(struct redact_options, name)

static const struct option_group redact_options = {
    .title = "Redaction",
    .size = sizeof(struct redact_options),
    .rows =
        (const struct option[]){
            {"output", OPTION_PATH, FIELD(output), "PATH",
             "the file to write; for a bundle, a folder or a .zip file", .letter = 'o'},
            {"secret-env", OPTION_LIST, FIELD(secret_env), "NAME",
             "a variable whose value is a secret too; repeatable"},
            {"evidence-sources", OPTION_FLAG, FIELD(evidence_sources),
             .help = "keep the original source that source maps hold"},
            {0},
        },
};

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static void print_masked(const cJSON *account)
{
    const cJSON *groups = json_get(account, "masked");
    if (!groups->child)
        return;
    struct table table = {.align = "rrlll"};
    table_cells(&table, "values", "places", "why", "name", "stand-in", NULL);
    const cJSON *group;
    cJSON_ArrayForEach (group, groups) {
        double count = json_number(group, "valueCount", 0);
        const char *first =
            cJSON_GetStringValue(cJSON_GetArrayItem(json_get(group, "standIns"), 0));
        table_cell(&table, "%.0f", count);
        table_cell(&table, "%.0f", json_number(group, "placeCount", 0));
        table_cells(&table, json_string(group, "why", ""), json_string(group, "name", ""), NULL);
        table_cell(&table, "%s%s", first ? first : "", count > 1 ? " …" : "");
    }
    print_text("\n");
    table_print(&table);
}

static void print_removed(const cJSON *account)
{
    double maps = json_number(account, "removed.sourceMaps", 0);
    double commands = json_number(account, "removed.commandLines", 0);
    double paths = json_number(account, "removed.homePaths", 0);
    if (maps || commands || paths)
        print_text("\nRemoved\n");
    if (maps)
        print_text("  the original source of %.0f source map%s\n", maps, plural(maps));
    if (commands)
        print_text("  the browser's command line\n");
    if (paths)
        print_text("  the home folder's path in %.0f place%s\n", paths, plural(paths));
}

static void print_left(const cJSON *account)
{
    double count = json_number(account, "leftCount", 0);
    if (count == 0)
        return;
    print_text("\nLeft in %.0f place%s, though it looks random. --secret-env masks a value.\n",
               count, plural(count));
    struct table table = {.align = "rlll"};
    table_cells(&table, "places", "name", "file", "first at", NULL);
    const cJSON *group;
    cJSON_ArrayForEach (group, json_get(account, "left")) {
        count -= json_number(group, "placeCount", 0);
        table_cell(&table, "%.0f", json_number(group, "placeCount", 0));
        table_cells(&table, json_string(group, "name", ""), json_string(group, "file", ""),
                    json_string(group, "where", ""), NULL);
    }
    table_print(&table);
    if (count > 0)
        print_text("and %.0f more\n", count);
}

static void print_result(const struct saved_redaction *job, bool as_json)
{
    for (size_t i = 0; i < job->notes.count; i++)
        print_note("%s", job->notes.items[i]);
    if (as_json) {
        struct buffer json = {0};
        json_write(&json, "{schemaVersion:%d,ok:true,path:%s,redaction:", SCHEMA_VERSION,
                   job->output);
        json_write_tree(&json, job->account);
        json_write(&json, "}");
        print_json(&json);
        return;
    }
    double count = json_number(job->account, "maskedCount", 0);
    print_text("saved %s, with %.0f secret%s masked\n", job->output, count, plural(count));
    print_masked(job->account);
    print_removed(job->account);
    print_left(job->account);
}

static bool run_redact(const struct invocation *call, struct error *err)
{
    const struct redact_options *options = invocation_options(call, &redact_options);
    const struct report *report = invocation_options(call, &json_options);
    if (!options->output || text_equals(options->output, "-"))
        return error_set(err, ERROR_USAGE, "give the file to write with -o");
    struct saved_redaction job = {
        .input = call->operands.items[0],
        .output = options->output,
        .options = {.hides_home = true, .removes_sources = !options->evidence_sources},
        .progress = &call->progress,
    };
    bool ok = learn_secret_variables(&job.secrets, &options->secret_env, NULL, err) &&
              saved_file_redact(&job, err);
    if (ok)
        print_result(&job, report->json);
    saved_redaction_free(&job);
    return ok;
}

const struct command redact_commands[] = {
    {"redact",
     "FILE",
     1,
     1,
     "mask the secrets in a HAR, a trace or a bundle, and say what was masked",
     run_redact,
     {&redact_options, &json_options}},
    {0},
};
