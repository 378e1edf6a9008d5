#include "capture/evidence/bundle_seal.h"

#include "capture/evidence/manifest.h"
#include "capture/evidence/report.h"
#include "capture/evidence/summary.h"
#include "util/files.h"

#define TIMELINE_FILE_LIMIT_BYTES (16 * TIMELINE_LIMIT_BYTES)

/* The user may have given it another name. */
static const struct staged_file *find_har(const struct staging *staging, const cJSON *facts)
{
    const struct staged_file *har =
        staging_named(staging, json_string(facts, "quality.networkTrace.path", NULL));
    return har && har->is_clean && !har->is_left_out ? har : NULL;
}

/* These are made of text that is clean already, so that no cut can leave half a secret. */
static bool write_pages(const struct staging *staging, const cJSON *facts, struct error *err)
{
    struct buffer rows = {0};
    struct string_list names = {0};
    struct request_details requests = {0};
    const struct staged_file *har = find_har(staging, facts);
    manifest_list_files(staging, &names);
    bool ok = files_read(staging_named(staging, TIMELINE_NAME)->clean_path,
                         TIMELINE_FILE_LIMIT_BYTES, &rows, err) &&
              (!har || request_details_read(&requests, har->clean_path, err));
    struct report_input input = {
        .facts = facts, .files = &names, .rows = buffer_text(&rows), .requests = &requests};
    ok = ok && report_write(&input, staging_named(staging, REPORT_NAME)->raw_path, err) &&
         summary_write(&input, staging_named(staging, SUMMARY_NAME)->raw_path, err);
    request_details_free(&requests);
    string_list_free(&names);
    buffer_free(&rows);
    return ok;
}

static void set_account(cJSON *facts, const struct staging *staging,
                        const struct redactor *redactor)
{
    cJSON *earlier = cJSON_DetachItemFromObjectCaseSensitive(facts, "redaction");
    cJSON_AddItemToObject(facts, "redaction", staging_account(staging, redactor, earlier));
    cJSON_Delete(earlier);
}

cJSON *bundle_seal(struct staging *staging, const struct redactor *redactor, const char *version,
                   struct error *err)
{
    const char *path = staging_named(staging, MANIFEST_NAME)->clean_path;
    cJSON *facts =
        staging_clean(staging, redactor, err) ? manifest_read_facts(path, version, err) : NULL;
    if (facts && redactor)
        set_account(facts, staging, redactor);
    if (facts && write_pages(staging, facts, err) && staging_clean(staging, redactor, err) &&
        manifest_write(facts, staging, path, err))
        return facts;
    cJSON_Delete(facts);
    return NULL;
}

bool bundle_deliver(const struct staging *staging, struct destination *destination,
                    size_t *file_count, struct error *err)
{
    struct string_list names = {0};
    manifest_list_files(staging, &names);
    VECTOR_PUSH(&names, xstrdup(MANIFEST_NAME));
    bool ok = destination_fill(destination, staging->folder.path, &names, err);
    *file_count = names.count;
    string_list_free(&names);
    return ok;
}
