#include "capture/evidence/bundle_reader.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "capture/evidence/file_bytes.h"
#include "capture/evidence/manifest.h"
#include "capture/evidence/zip.h"
#include "util/files.h"
#include "util/text.h"

#define MANIFEST_LIMIT_BYTES ((int64_t)64 << 20)

struct bundle_reader {
    const char *folder; /* NULL for a zip file */
    struct zip_reader *zip;
    struct string_list names;
};

static bool list_files(struct bundle_reader *reader, const char *input, struct error *err)
{
    if (!files_is_folder(input)) {
        reader->zip = zip_reader_open(input, err);
        if (reader->zip)
            zip_reader_list(reader->zip, &reader->names);
        return reader->zip;
    }
    DIR *folder = opendir(reader->folder = input);
    if (!folder)
        return error_errno(err, ERROR_USAGE, errno, "cannot list its files");
    for (const struct dirent *entry; (entry = readdir(folder));)
        VECTOR_PUSH(&reader->names, xstrdup(entry->d_name));
    closedir(folder);
    return true;
}

struct bundle_reader *bundle_reader_open(const char *input, struct error *err)
{
    struct bundle_reader *reader = xalloc(sizeof *reader);
    if (list_files(reader, input, err))
        return reader;
    bundle_reader_free(reader);
    return NULL;
}

const struct string_list *bundle_reader_names(const struct bundle_reader *reader)
{
    return &reader->names;
}

bool bundle_reader_has(const struct bundle_reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->names.count; i++) {
        if (text_equals(reader->names.items[i], name))
            return true;
    }
    return false;
}

static bool copy_from_folder(const char *folder, const char *name, int64_t limit_bytes,
                             struct outfile *out, struct error *err)
{
    char *path = xasprintf("%s/%s", folder, name);
    struct stat status;
    /* A link could bring in any file of this machine. */
    bool ok =
        ((lstat(path, &status) == 0 && S_ISREG(status.st_mode)) ||
         error_set(err, ERROR_INPUT, "%s is not a plain file", name)) &&
        (status.st_size <= limit_bytes || error_set(err, ERROR_INPUT, "%s is larger than %s", name,
                                                    text_bytes((double)limit_bytes).text)) &&
        file_copy(path, out, err);
    free(path);
    return ok;
}

bool bundle_reader_copy(const struct bundle_reader *reader, const char *name, int64_t limit_bytes,
                        const char *path, struct error *err)
{
    struct outfile *out = outfile_open(path, OUTFILE_PLAIN, err);
    bool ok = out &&
              (reader->zip ? zip_reader_copy(reader->zip, name, limit_bytes, out, err)
                           : copy_from_folder(reader->folder, name, limit_bytes, out, err)) &&
              outfile_finish(out, err);
    outfile_free(out);
    return ok;
}

cJSON *bundle_reader_manifest(const struct bundle_reader *reader, const char *path,
                              struct error *err)
{
    bool is_there = bundle_reader_has(reader, MANIFEST_NAME) &&
                    bundle_reader_copy(reader, MANIFEST_NAME, MANIFEST_LIMIT_BYTES, path, err);
    cJSON *manifest = is_there ? manifest_read(path) : NULL;
    if (manifest && json_number(manifest, "schemaVersion", 0) <= MANIFEST_SCHEMA_VERSION)
        return manifest;
    if (manifest)
        error_record(err, ERROR_INPUT, 0, "it is a bundle of a later release of tabcap");
    else
        error_record(err, ERROR_INPUT, 0, "it is not a bundle: it has no %s of tabcap's",
                     MANIFEST_NAME);
    cJSON_Delete(manifest);
    return NULL;
}

void bundle_reader_free(struct bundle_reader *reader)
{
    if (!reader)
        return;
    zip_reader_free(reader->zip);
    string_list_free(&reader->names);
    free(reader);
}
