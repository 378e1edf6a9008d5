#include "capture/run/replay_plan.h"

#include <string.h>

#include "capture/evidence/bundle_reader.h"
#include "capture/evidence/bundle_seal.h"
#include "capture/evidence/manifest.h"
#include "capture/evidence/step_log.h"
#include "capture/run/flow.h"
#include "capture/run/replay_steps.h"
#include "util/files.h"
#include "util/json_value.h"
#include "util/text.h"

#define HAR_LIMIT_BYTES ((int64_t)2 << 30)
#define TIMELINE_FILE_LIMIT_BYTES ((int64_t)128 << 20)
#define JSON_LIMIT_BYTES ((int64_t)15 << 20)

struct source {
    struct replay_plan *plan;
    struct bundle_reader *reader;
    cJSON *manifest;
};

/* Appends nothing if the bundle has no such file. */
static bool read_file(const struct source *source, const char *name, int64_t limit_bytes,
                      struct buffer *text, struct error *err)
{
    char *path = xasprintf("%s/%s", source->plan->folder.path, name);
    bool ok = !bundle_reader_has(source->reader, name) ||
              (bundle_reader_copy(source->reader, name, limit_bytes, path, err) &&
               files_read(path, (size_t)limit_bytes, text, err));
    free(path);
    return ok;
}

/* Leaves `*json` NULL if the bundle has no such file. */
static bool read_json(const struct source *source, const char *name, int version, cJSON **json,
                      struct error *err)
{
    struct buffer text = {0};
    bool ok = read_file(source, name, JSON_LIMIT_BYTES, &text, err);
    *json = ok && text.size ? json_parse(text.data, text.size) : NULL;
    if (ok && text.size && !cJSON_IsObject(*json))
        ok = error_set(err, ERROR_INPUT, "%s is damaged", name);
    else if (json_number(*json, "schemaVersion", 0) > version)
        ok = error_set(err, ERROR_INPUT, "%s is from a later release of tabcap", name);
    buffer_free(&text);
    return ok;
}

/* The user may have named it. */
static const char *har_name(const struct source *source)
{
    const char *name = json_string(source->manifest, "quality.networkTrace.path", "network.har");
    return bundle_reader_has(source->reader, name) ? name : NULL;
}

static bool unpack_har(const struct source *source, struct error *err)
{
    const char *name = har_name(source);
    source->plan->har_path = xasprintf("%s/network.har", source->plan->folder.path);
    return name ? bundle_reader_copy(source->reader, name, HAR_LIMIT_BYTES, source->plan->har_path,
                                     err)
                : error_set(err, ERROR_INPUT, "it has no network.har to answer requests from");
}

static bool read_timeline(const struct source *source, bool makes_steps, struct error *err)
{
    struct replay_plan *plan = source->plan;
    struct buffer text = {0};
    bool ok = read_file(source, TIMELINE_NAME, TIMELINE_FILE_LIMIT_BYTES, &text, err);
    double last_ms = 0;
    for (char *rest = ok ? text.data : NULL, *line; (line = strsep(&rest, "\n"));) {
        cJSON *row = json_parse(line, strlen(line));
        replay_verdict_add_row(plan->verdict, row);
        if (makes_steps && row)
            replay_steps_add_row(plan->steps, row, &last_ms);
        const char *url = json_string(row, "url", "");
        if (text_equals(json_string(row, "kind", ""), "navigation") &&
            text_starts_with(url, "http"))
            VECTOR_PUSH(&plan->visits, xstrdup(url));
        cJSON_Delete(row);
    }
    buffer_free(&text);
    return ok;
}

static bool read_steps(const struct source *source, struct error *err)
{
    struct replay_plan *plan = source->plan;
    cJSON *flow;
    bool ok = read_json(source, STEPS_NAME, FLOW_VERSION, &flow, err);
    bool has_steps = cJSON_IsArray(json_get(flow, "steps"));
    plan->steps =
        has_steps ? cJSON_DetachItemFromObjectCaseSensitive(flow, "steps") : cJSON_CreateArray();
    cJSON_Delete(flow);
    if (!ok || !read_timeline(source, !has_steps, err))
        return false;
    if (!text_equals(json_string(plan->steps->child, "type", ""), "goto"))
        return error_set(err, ERROR_INPUT, "it does not say which http or https page was open");
    if (text_equals(json_string(plan->steps->child->prev, "type", ""), "expect"))
        replay_verdict_expect_failure(plan->verdict, (size_t)cJSON_GetArraySize(plan->steps));
    return replay_steps_check(plan->steps, err) || error_context(err, STEPS_NAME);
}

static bool read_storage(const struct source *source, struct error *err)
{
    cJSON *storage;
    bool ok = read_json(source, STORAGE_NAME, STORAGE_SCHEMA_VERSION, &storage, err);
    if (ok && storage) {
        struct buffer text = {0};
        json_write_tree(&text, storage);
        source->plan->storage = buffer_release(&text);
    }
    cJSON_Delete(storage);
    return ok;
}

/* A bundle of 0.1.0 has them only in its command. */
static cJSON *read_conditions(const cJSON *manifest)
{
    const cJSON *recorded = json_get(manifest, "conditions");
    cJSON *conditions = cJSON_IsObject(recorded) ? cJSON_Duplicate(recorded, true) : NULL;
    const cJSON *words = conditions ? NULL : json_get(manifest, "command");
    const cJSON *word;
    cJSON_ArrayForEach (word, words) {
        const char *flag = cJSON_GetStringValue(word);
        const char *value = cJSON_GetStringValue(word->next);
        if (text_equals(flag, "--touch"))
            json_set(&conditions, "touch:true");
        else if (value && text_equals(flag, "--viewport"))
            json_set(&conditions, "viewport:%s", value);
        else if (value && text_equals(flag, "--device-scale-factor"))
            json_set(&conditions, "deviceScaleFactor:%f", strtod(value, NULL));
    }
    if (!json_get(conditions, "viewport"))
        json_set(&conditions, "viewport:'1280x720'");
    return conditions;
}

bool replay_plan_read(struct replay_plan *plan, const char *bundle_path, struct error *err)
{
    plan->verdict = replay_verdict_new();
    if (!tempdir_create(&plan->folder, err))
        return false;
    char *manifest_path = xasprintf("%s/" MANIFEST_NAME, plan->folder.path);
    struct source source = {plan, bundle_reader_open(bundle_path, err)};
    source.manifest =
        source.reader ? bundle_reader_manifest(source.reader, manifest_path, err) : NULL;
    bool ok = source.manifest && read_steps(&source, err) && read_storage(&source, err) &&
              unpack_har(&source, err);
    plan->conditions = read_conditions(source.manifest);
    cJSON_Delete(source.manifest);
    bundle_reader_free(source.reader);
    free(manifest_path);
    return ok || error_context(err, "cannot replay %s", bundle_path);
}

void replay_plan_free(struct replay_plan *plan)
{
    tempdir_remove(&plan->folder);
    free(plan->har_path);
    free(plan->storage);
    cJSON_Delete(plan->conditions);
    cJSON_Delete(plan->steps);
    string_list_free(&plan->visits);
    replay_verdict_free(plan->verdict);
}
