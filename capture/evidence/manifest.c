#include "capture/evidence/manifest.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "capture/evidence/file_bytes.h"
#include "util/files.h"
#include "util/json_write.h"
#include "util/string_list.h"
#include "util/text.h"

#define LIMIT_BYTES ((size_t)64 << 20)

static void write_start(struct buffer *out, int64_t start_us)
{
    time_t seconds = time(NULL) - (clock_now_us() - start_us) / SECOND_US;
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&seconds, &parts));
    json_write(out, "%s", text);
}

/* What each source says of its file, which goes by its name in the bundle. */
static void write_quality(struct buffer *out, const struct run_facts *facts)
{
    cJSON *quality = cJSON_Duplicate(facts->artifacts, true);
    cJSON *artifact;
    cJSON_ArrayForEach (artifact, quality) {
        const struct staged_file *file = staging_find(facts->staging, artifact->string);
        if (file && file->is_left_out)
            cJSON_DeleteItemFromObject(artifact, "path");
        else if (file)
            cJSON_ReplaceItemInObject(artifact, "path", cJSON_CreateString(file->name));
    }
    cJSON *timeline = cJSON_AddObjectToObject(quality, "timeline");
    cJSON_AddNumberToObject(timeline, "rows", (double)facts->timeline->rows.count);
    cJSON_AddNumberToObject(timeline, "droppedRows", (double)facts->timeline->dropped);
    json_write_tree(out, quality);
    cJSON_Delete(quality);
}

bool manifest_write_facts(const struct run_facts *facts, const char *path, struct error *err)
{
    struct utsname system;
    uname(&system);
    struct buffer json = {0};
    json_write(&json, "{browser:{version:%s},system:{name:%s,version:%s,machine:%s,cores:%d},",
               facts->browser, system.sysname, system.release, system.machine,
               (int)sysconf(_SC_NPROCESSORS_ONLN));
    json_write(&json, "startedAt:");
    write_start(&json, facts->start_us);
    json_write(&json, ",durationMs:%.1f,outcome:{ok:%i,errorKind:%s,error:%s},redacted:%i,command:",
               (double)facts->duration_us / MILLISECOND_US, !facts->error,
               facts->error ? error_name(facts->error_code) : NULL, facts->error, facts->redacted);
    string_list_write(&json, &facts->command->words);
    json_write(&json, ",variables:");
    string_list_write(&json, &facts->command->variables);
    json_write(&json, ",conditions:");
    json_write_tree(&json, facts->conditions);
    json_write(&json, ",quality:");
    write_quality(&json, facts);
    json_write(&json, ",notes:");
    string_list_write(&json, facts->notes);
    json_write(&json, "}");
    bool ok = outfile_save(path, json.data, json.size, err);
    buffer_free(&json);
    return ok;
}

bool manifest_write_old_facts(const cJSON *manifest, const char *path, struct error *err)
{
    static const char *const dropped[] = {"schemaVersion", "tool", "files"};
    cJSON *facts = cJSON_Duplicate(manifest, true);
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(facts, dropped[i]);
    if (json_get(facts, "redacted"))
        cJSON_ReplaceItemInObjectCaseSensitive(facts, "redacted", cJSON_CreateTrue());
    struct buffer json = {0};
    json_write_tree(&json, facts);
    bool ok = outfile_save(path, json.data, json.size, err);
    buffer_free(&json);
    cJSON_Delete(facts);
    return ok;
}

static cJSON *read_json(const char *path, struct error *err)
{
    struct buffer text = {0};
    cJSON *json = files_read(path, LIMIT_BYTES, &text, err) && text.size
                      ? json_parse(text.data, text.size)
                      : NULL;
    buffer_free(&text);
    return json;
}

cJSON *manifest_read_facts(const char *path, const char *version, struct error *err)
{
    cJSON *read = read_json(path, err);
    if (!read) {
        error_record(err, ERROR_SYSTEM, 0, "cannot read %s", path);
        return NULL;
    }
    cJSON *facts = cJSON_CreateObject();
    cJSON_AddNumberToObject(facts, "schemaVersion", MANIFEST_SCHEMA_VERSION);
    cJSON *tool = cJSON_AddObjectToObject(facts, "tool");
    cJSON_AddStringToObject(tool, "name", "tabcap");
    cJSON_AddStringToObject(tool, "version", version);
    while (read->child)
        cJSON_AddItemToArray(facts, cJSON_DetachItemViaPointer(read, read->child));
    cJSON_Delete(read);
    return facts;
}

cJSON *manifest_read(const char *path)
{
    cJSON *manifest = files_is_regular(path) ? read_json(path, NULL) : NULL;
    if (text_equals(json_string(manifest, "tool.name", NULL), "tabcap"))
        return manifest;
    cJSON_Delete(manifest);
    return NULL;
}

static bool is_listed(const struct staged_file *file)
{
    return file->is_clean && !file->is_left_out && !text_equals(file->name, MANIFEST_NAME);
}

void manifest_list_files(const struct staging *staging, struct string_list *names)
{
    for (size_t i = 0; i < staging->files.count; i++) {
        if (is_listed(staging->files.items[i]))
            VECTOR_PUSH(names, xstrdup(staging->files.items[i]->name));
    }
}

/* A member or a file on each line, for people. */
bool manifest_write(const cJSON *facts, const struct staging *staging, const char *path,
                    struct error *err)
{
    struct buffer json = {0};
    json_write(&json, "{");
    const cJSON *fact;
    cJSON_ArrayForEach (fact, facts) {
        json_write(&json, "%p%s:", "\n  ", fact->string);
        json_write_tree(&json, fact);
        json_write(&json, ",");
    }
    json_write(&json, "%pfiles:[", "\n  ");
    bool ok = true;
    for (size_t i = 0; ok && i < staging->files.count; i++) {
        const struct staged_file *file = staging->files.items[i];
        struct file_digest digest;
        if (!is_listed(file) || !(ok = file_digest(file->clean_path, &digest, err)))
            continue;
        json_write_separator(&json);
        json_write(&json, "%p{path:%s,sizeBytes:%lld,sha256:%s}", "\n    ", file->name,
                   (long long)digest.size_bytes, digest.sha256);
    }
    buffer_puts(&json, "\n  ]\n}\n");
    ok = ok && outfile_save(path, json.data, json.size, err);
    buffer_free(&json);
    return ok;
}
