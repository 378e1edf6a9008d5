#include "capture/evidence/saved_bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/evidence/bundle_reader.h"
#include "capture/evidence/bundle_seal.h"
#include "capture/evidence/file_bytes.h"
#include "capture/evidence/manifest.h"
#include "util/files.h"

#define MAX_FILES 100
#define FILE_LIMIT_BYTES ((int64_t)16 << 30)
#define SHORTEST_CHAPTER_SECRET 6

struct saved_bundle {
    struct saved_redaction *job;
    struct bundle_reader *reader;
    struct staging staging;
};

/* Unpacking */

static enum content content_of(const char *name)
{
    if (text_has_extension(name, ".mp4") || text_has_extension(name, ".webm") ||
        text_has_extension(name, ".png"))
        return CONTENT_BINARY;
    if (text_starts_with(name, "script.") || text_has_extension(name, ".html"))
        return CONTENT_TEXT;
    return text_equals(name, TIMELINE_NAME) ? CONTENT_JSON_LINES : CONTENT_JSON;
}

static bool unpack(struct saved_bundle *bundle, const char *name, struct error *err)
{
    struct staged_file *file = staging_add(&bundle->staging, name, content_of(name), NULL, err);
    return file &&
           bundle_reader_copy(bundle->reader, name, FILE_LIMIT_BYTES, file->raw_path, err) &&
           progress_step(bundle->job->progress, "unpacking", 0, err);
}

static cJSON *unpack_manifest(struct saved_bundle *bundle, struct error *err)
{
    const struct staged_file *file =
        staging_add(&bundle->staging, MANIFEST_NAME, CONTENT_JSON, NULL, err);
    return file ? bundle_reader_manifest(bundle->reader, file->raw_path, err) : NULL;
}

static bool unpack_listed(struct saved_bundle *bundle, const cJSON *files, struct error *err)
{
    if (cJSON_GetArraySize(files) > MAX_FILES)
        return error_set(err, ERROR_INPUT, "its manifest lists more than %d files", MAX_FILES);
    const cJSON *file;
    cJSON_ArrayForEach (file, files) {
        const char *name = json_string(file, "path", "");
        if (!*name || strchr(name, '/') || text_equals(name, ".") || text_equals(name, ".."))
            return error_set(err, ERROR_INPUT, "its manifest lists a file outside of it");
        if (staging_named(&bundle->staging, name))
            continue;
        if (!bundle_reader_has(bundle->reader, name))
            VECTOR_PUSH(&bundle->job->notes, xasprintf("%s is missing from the bundle", name));
        else if (!unpack(bundle, name, err))
            return false;
    }
    const struct string_list *present = bundle_reader_names(bundle->reader);
    for (size_t i = 0; i < present->count; i++) {
        const char *name = present->items[i];
        if (*name != '.' && !staging_named(&bundle->staging, name))
            VECTOR_PUSH(&bundle->job->notes,
                        xasprintf("%s is not in the manifest, and was left out", name));
    }
    /* The report needs one, even if its owner took it out. */
    const struct staged_file *timeline = staging_named(&bundle->staging, TIMELINE_NAME);
    return timeline || ((timeline = staging_add(&bundle->staging, TIMELINE_NAME, CONTENT_JSON_LINES,
                                                NULL, err)) &&
                        outfile_save(timeline->raw_path, "", 0, err));
}

/* Chapters. A video holds their names as they are, so they are masked in place. */

static void overwrite_all(char *bytes, size_t size, struct span old, const char *replacement)
{
    for (char *at = bytes; (at = memmem(at, bytes + size - at, old.start, span_size(old)));) {
        memcpy(at, replacement, span_size(old));
        at += span_size(old);
    }
}

static void mask_marks(char *video, size_t size, struct span rows, const struct redactor *redactor)
{
    struct buffer masked = {0};
    while (rows.start < rows.end) {
        struct span line = span_take_until(&rows, '\n');
        char *copy = xstrndup(line.start, span_size(line));
        cJSON *row = strstr(copy, "\"mark\"") ? json_parse(copy, strlen(copy)) : NULL;
        struct span name = span_of(json_string(row, "name", ""));
        /* A shorter name could be among the picture's bytes by chance. */
        if (span_size(name) >= SHORTEST_CHAPTER_SECRET &&
            redactor_mask(redactor, name, (struct masking){.keeps_size = true}, &masked))
            overwrite_all(video, size, name, masked.data);
        cJSON_Delete(row);
        free(copy);
    }
    buffer_free(&masked);
}

static bool mask_chapters(const struct staging *staging, const struct staged_file *video,
                          const struct redactor *redactor, struct error *err)
{
    struct buffer rows = {0};
    struct stat status;
    int fd = open(video->raw_path, O_RDWR | O_CLOEXEC);
    bool ok = (fd >= 0 && fstat(fd, &status) == 0) ||
              error_errno(err, ERROR_SYSTEM, errno, "cannot open %s", video->name);
    ok = ok && files_read(staging_named(staging, TIMELINE_NAME)->raw_path, SIZE_MAX, &rows, err);
    if (ok && status.st_size > 0 && rows.size > 0) {
        char *bytes = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        ok = bytes != MAP_FAILED ||
             error_errno(err, ERROR_SYSTEM, errno, "cannot open %s", video->name);
        if (ok) {
            mask_marks(bytes, status.st_size, span_of(rows.data), redactor);
            munmap(bytes, status.st_size);
        }
    }
    if (fd >= 0)
        close(fd);
    buffer_free(&rows);
    return ok;
}

static bool mask_and_seal(struct saved_bundle *bundle, const char *version, struct error *err)
{
    struct saved_redaction *job = bundle->job;
    struct staging *staging = &bundle->staging;
    if (!staging_learn(staging, &job->secrets, job->progress, err))
        return false;
    struct redactor *redactor = redactor_new(&job->secrets, job->options);
    bool ok = true, has_pictures = false;
    for (size_t i = 0; ok && i < staging->files.count; i++) {
        const struct staged_file *file = staging->files.items[i];
        has_pictures |= file->content == CONTENT_BINARY;
        if (file->content == CONTENT_BINARY && !text_has_extension(file->name, ".png"))
            ok = mask_chapters(staging, file, redactor, err);
    }
    if (has_pictures)
        VECTOR_PUSH(&job->notes, xstrdup("the video and the pictures show what they showed before: "
                                         "look at them"));
    cJSON *facts = ok ? bundle_seal(staging, redactor, version, err) : NULL;
    job->account = cJSON_DetachItemFromObjectCaseSensitive(facts, "redaction");
    cJSON_Delete(facts);
    redactor_free(redactor);
    return job->account && progress_step(job->progress, "packing", 1, err);
}

bool saved_bundle_redact(struct saved_redaction *job, const char *input, struct error *err)
{
    struct saved_bundle bundle = {job};
    struct staging *staging = &bundle.staging;
    struct destination *destination = NULL;
    cJSON *manifest = NULL;
    size_t file_count;
    bool ok = (bundle.reader = bundle_reader_open(input, err)) &&
              staging_add(staging, REPORT_NAME, CONTENT_DERIVED, NULL, err) &&
              staging_add(staging, SUMMARY_NAME, CONTENT_DERIVED, NULL, err) &&
              (manifest = unpack_manifest(&bundle, err)) && !err->code &&
              unpack_listed(&bundle, json_get(manifest, "files"), err);
    if (!ok)
        error_prefix(err, "%s", files_input_name(job->input));
    ok = ok && (destination = destination_open(job->output, err)) &&
         manifest_write_old_facts(manifest, staging_named(staging, MANIFEST_NAME)->raw_path, err) &&
         mask_and_seal(&bundle, json_string(manifest, "tool.version", TABCAP_VERSION), err) &&
         bundle_deliver(staging, destination, &file_count, err);
    cJSON_Delete(manifest);
    destination_free(destination);
    staging_free(staging);
    bundle_reader_free(bundle.reader);
    return ok;
}
