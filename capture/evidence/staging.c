#include "capture/evidence/staging.h"

#include <string.h>
#include <unistd.h>

#include "capture/evidence/file_bytes.h"
#include "util/files.h"
#include "util/text.h"
#include "util/thread.h"

static bool is_redacted(enum content content)
{
    return content != CONTENT_DERIVED && content != CONTENT_BINARY;
}

static bool check_unique(const struct staging *staging, const char *name, const char *copy_path,
                         struct error *err)
{
    for (size_t i = 0; i < staging->files.count; i++) {
        const struct staged_file *other = staging->files.items[i];
        bool same_name = text_equals(other->name, name);
        if (same_name || (other->copy && text_equals(outfile_path(other->copy), copy_path)))
            return error_set(err, ERROR_USAGE, "two captures cannot both be written to %s",
                             same_name ? name : copy_path);
    }
    return true;
}

struct staged_file *staging_add(struct staging *staging, const char *name, enum content content,
                                const char *copy_path, struct error *err)
{
    if (!check_unique(staging, name, copy_path, err) ||
        (!staging->folder.path && !tempdir_create(&staging->folder, err)))
        return NULL;
    const char *folder = staging->folder.path;
    struct staged_file *file = xalloc(sizeof *file);
    VECTOR_PUSH(&staging->files, file);
    *file = (struct staged_file){xstrdup(name), content,
                                 .clean_path = xasprintf("%s/%s", folder, name)};
    file->tally.file = file->name;
    int plain_length = (int)(strlen(name) - (text_has_extension(name, ".gz") ? strlen(".gz") : 0));
    file->raw_path = is_redacted(content) ? xasprintf("%s/raw/%zu/%.*s", folder,
                                                      staging->files.count, plain_length, name)
                                          : xstrdup(file->clean_path);
    if (copy_path)
        file->copy = outfile_open(copy_path, OUTFILE_PLAIN, err);
    return !copy_path || file->copy ? file : NULL;
}

const struct staged_file *staging_find(const struct staging *staging, const char *source)
{
    for (size_t i = 0; i < staging->files.count; i++) {
        if (text_equals(staging->files.items[i]->source, source))
            return staging->files.items[i];
    }
    return NULL;
}

const struct staged_file *staging_named(const struct staging *staging, const char *name)
{
    for (size_t i = 0; i < staging->files.count; i++) {
        if (text_equals(staging->files.items[i]->name, name))
            return staging->files.items[i];
    }
    return NULL;
}

bool staging_learn(struct staging *staging, struct secrets *secrets,
                   const struct progress *progress, struct error *err)
{
    for (size_t i = 0; i < staging->files.count; i++) {
        struct staged_file *file = staging->files.items[i];
        if (file->is_learned || !is_redacted(file->content) || !files_is_regular(file->raw_path))
            continue;
        file->is_learned = true;
        if (!learn_file_secrets(secrets, file->raw_path, file->content, progress, err))
            return false;
    }
    return true;
}

struct cleaning {
    struct staged_file *file;
    const struct redactor *redactor;
    struct thread thread;
    struct error failure;
};

static void clean(void *context)
{
    struct cleaning *cleaning = context;
    struct staged_file *file = cleaning->file;
    struct error *err = &cleaning->failure;
    bool ok = true;
    if (is_redacted(file->content)) {
        struct outfile *out = outfile_open(file->clean_path, OUTFILE_GZIP_BY_NAME, err);
        struct file_masking masking = {cleaning->redactor, file->content, &file->tally};
        ok = out &&
             (cleaning->redactor ? redact_file(&masking, file->raw_path, out, err)
                                 : file_copy(file->raw_path, out, err)) &&
             outfile_finish(out, err);
        outfile_free(out);
        unlink(file->raw_path);
    }
    file->is_clean = ok && (file->content != CONTENT_DERIVED || !cleaning->redactor ||
                            redact_file_check(cleaning->redactor, file->clean_path, err));
}

bool staging_clean(struct staging *staging, const struct redactor *redactor, struct error *err)
{
    struct cleaning *cleanings = xalloc(staging->files.count * sizeof *cleanings);
    for (size_t i = 0; i < staging->files.count; i++) {
        struct staged_file *file = staging->files.items[i];
        cleanings[i] = (struct cleaning){file, redactor};
        if (!file->is_clean && (file->copy || !file->is_left_out) &&
            files_is_regular(file->raw_path))
            thread_start(&cleanings[i].thread, "tabcap-redact", clean, &cleanings[i]);
    }
    bool ok = true;
    for (size_t i = 0; i < staging->files.count; i++) {
        thread_join(&cleanings[i].thread);
        ok = error_forward(err, &cleanings[i].failure) && ok;
    }
    free(cleanings);
    return ok;
}

cJSON *staging_account(const struct staging *staging, const struct redactor *redactor,
                       const cJSON *earlier)
{
    VECTOR(const struct tally *) tallies = {0};
    for (size_t i = 0; i < staging->files.count; i++)
        VECTOR_PUSH(&tallies, &staging->files.items[i]->tally);
    cJSON *account = account_make(redactor, tallies.items, tallies.count, earlier);
    free(tallies.items);
    return account;
}

bool staging_deliver(struct staging *staging, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; i < staging->files.count; i++) {
        struct staged_file *file = staging->files.items[i];
        if (file->copy && file->is_clean)
            file->is_delivered =
                file_copy(file->clean_path, file->copy, err) && outfile_finish(file->copy, err);
        ok &= !file->copy || !file->is_clean || file->is_delivered;
    }
    return ok;
}

void staging_keep(struct staging *staging)
{
    char *raw = xasprintf("%s/raw", staging->folder.path);
    files_remove_tree(raw);
    free(raw);
    tempdir_keep(&staging->folder);
}

void staging_free(struct staging *staging)
{
    for (size_t i = 0; i < staging->files.count; i++) {
        struct staged_file *file = staging->files.items[i];
        outfile_free(file->copy);
        tally_free(&file->tally);
        free(file->name);
        free(file->shown_path);
        free(file->raw_path);
        free(file->clean_path);
        free(file);
    }
    free(staging->files.items);
    tempdir_remove(&staging->folder);
}
