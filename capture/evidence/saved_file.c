#include "capture/evidence/saved_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/evidence/file_bytes.h"
#include "capture/evidence/saved_bundle.h"
#include "util/files.h"
#include "util/json_reader.h"
#include "util/platform.h"
#include "util/tempdir.h"

bool learn_secret_variables(struct secrets *secrets, const struct string_list *names,
                            const cJSON *environment, struct error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        const char *value =
            environment ? cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(environment, name))
                        : getenv(name);
        /* Its name is not repeated: `--secret-env $TOKEN` would put the value there. */
        if (!value)
            return error_set(err, ERROR_USAGE,
                             "--secret-env takes the name of a variable that is set, without a $");
        secrets_add_given(secrets, name, value, REASON_VARIABLE);
    }
    return true;
}

char *saved_file_spool(const char *path, int *fd, struct error *err)
{
    *fd = -1;
    bool is_input = text_equals(path, "-");
    if (!is_input && (files_is_regular(path) || files_is_folder(path) || access(path, R_OK) != 0))
        return xstrdup(path);
    struct tempdir folder = {0};
    if (!tempdir_create(&folder, err))
        return NULL;
    char *copy = xasprintf("%s/input", folder.path);
    struct outfile *out = outfile_open(copy, OUTFILE_PLAIN, err);
    if (out && file_copy(path, out, err) && outfile_finish(out, err) &&
        (*fd = open(copy, O_RDONLY | O_CLOEXEC)) < 0)
        error_errno(err, ERROR_SYSTEM, errno, "cannot read %s", copy);
    outfile_free(out);
    free(copy);
    tempdir_remove(&folder);
    return *fd >= 0 ? platform_path_of_fd(*fd) : NULL;
}

void saved_file_unspool(char *spooled, const char *path, int fd, struct error *err)
{
    char *named = spooled && fd >= 0 ? strstr(err->message, spooled) : NULL;
    if (named) {
        char *rest = xstrdup(named + strlen(spooled));
        snprintf(named, err->message + sizeof err->message - named, "%s%s", files_input_name(path),
                 rest);
        free(rest);
    }
    free(spooled);
    if (fd >= 0)
        close(fd);
}

static bool is_zip(const char *path)
{
    char start[2] = "";
    FILE *file = fopen(path, "rbe");
    bool is_read = file && fread(start, sizeof start, 1, file) == 1;
    if (file)
        fclose(file);
    return is_read && memcmp(start, "PK", sizeof start) == 0;
}

/* Whether the JSON is a HAR, a trace, a profile or a heap, by what it has at its top. */
static bool read_top(struct json_reader *reader)
{
    static const char *const keys[] = {"log", "traceEvents", "nodes", "head"};
    if (json_peek(reader) == JSON_KIND_ARRAY) {
        json_skip(reader);
        return true;
    }
    bool is_known = false;
    json_enter_object(reader);
    for (struct json_text key; json_next_key(reader, &key); json_skip(reader)) {
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            is_known |= json_text_is(key, keys[i]);
    }
    return is_known;
}

/* Masking trusts the structure, and must not call a file clean that it has misread. */
static bool check_json(struct saved_redaction *job, const char *path, struct error *err)
{
    struct json_reader *reader = json_reader_open(path, err);
    if (!reader)
        return false;
    json_reader_watch(reader, job->progress, "checking");
    bool is_known = read_top(reader);
    struct error failure = {0};
    bool is_whole = json_reader_finish(reader, &failure);
    bool is_cut_short = is_known && json_reader_truncated(reader);
    json_reader_free(reader);
    const char *name = files_input_name(job->input);
    if (is_cut_short)
        VECTOR_PUSH(&job->notes, xasprintf("%s is cut short, and so is the result", name));
    if (is_known && (is_whole || is_cut_short))
        return true;
    if (is_known || (!is_whole && failure.code != ERROR_INPUT))
        return error_forward(err, &failure) || error_context(err, "%s", name);
    return error_set(err, ERROR_INPUT, "%s is not a HAR, a trace or a bundle%s%s", name,
                     is_whole ? "" : ": ", failure.message);
}

static bool redact_json(struct saved_redaction *job, const char *path, struct error *err)
{
    if (text_has_extension(job->output, ".zip"))
        return error_set(err, ERROR_USAGE, "only a bundle is written as a zip file");
    struct outfile *out = outfile_open(job->output, OUTFILE_GZIP_BY_NAME, err);
    if (!out || !check_json(job, path, err) ||
        !learn_file_secrets(&job->secrets, path, CONTENT_JSON, job->progress, err)) {
        outfile_free(out);
        return false;
    }
    struct redactor *redactor = redactor_new(&job->secrets, job->options);
    struct tally tally = {.file = basename(job->output)};
    struct file_masking masking = {redactor, CONTENT_JSON, &tally, job->progress};
    bool ok = redact_file(&masking, path, out, err) && outfile_finish(out, err);
    if (ok)
        job->account = account_make(redactor, &(const struct tally *){&tally}, 1, NULL);
    tally_free(&tally);
    redactor_free(redactor);
    outfile_free(out);
    return ok;
}

bool saved_file_redact(struct saved_redaction *job, struct error *err)
{
    int fd;
    char *path = saved_file_spool(job->input, &fd, err);
    bool ok = path && (files_is_folder(path) || is_zip(path) ? saved_bundle_redact(job, path, err)
                                                             : redact_json(job, path, err));
    saved_file_unspool(path, job->input, fd, err);
    return ok;
}

void saved_redaction_free(struct saved_redaction *job)
{
    secrets_free(&job->secrets);
    cJSON_Delete(job->account);
    string_list_free(&job->notes);
}
