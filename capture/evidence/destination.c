#include "capture/evidence/destination.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/evidence/file_bytes.h"
#include "capture/evidence/manifest.h"
#include "capture/evidence/zip.h"
#include "util/files.h"
#include "util/intern.h"
#include "util/json.h"
#include "util/text.h"

#define ZIP_COMMENT "tabcap evidence"

struct destination {
    char *path;
    struct outfile *zip; /* NULL for a folder */
    bool made_folder;
    struct intern old_names; /* of the files of an earlier bundle */
};

static bool open_zip(struct destination *destination, struct error *err)
{
    char ending[sizeof ZIP_COMMENT] = ZIP_COMMENT;
    struct stat status;
    if (stat(destination->path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
        FILE *file = fopen(destination->path, "rbe");
        size_t size = strlen(ZIP_COMMENT);
        if (!file || fseek(file, -(long)size, SEEK_END) != 0 || !fread(ending, size, 1, file))
            *ending = '\0';
        if (file)
            fclose(file);
    }
    if (!text_equals(ending, ZIP_COMMENT))
        return error_set(err, ERROR_USAGE, "%s is not a bundle, so it is not overwritten",
                         destination->path);
    destination->zip = outfile_open(destination->path, OUTFILE_PLAIN, err);
    return destination->zip && zip_load_library(err);
}

/* A file that someone has edited since is theirs. */
static bool is_listed(const cJSON *manifest, const char *folder, const char *name)
{
    const cJSON *files = json_get(manifest, "files");
    const cJSON *file;
    cJSON_ArrayForEach (file, files) {
        if (!text_equals(json_string(file, "path", NULL), name))
            continue;
        char *path = xasprintf("%s/%s", folder, name);
        struct file_digest digest;
        bool same = files_is_regular(path) && file_digest(path, &digest, NULL) &&
                    text_equals(digest.sha256, json_string(file, "sha256", NULL));
        free(path);
        return same;
    }
    return manifest && text_equals(name, MANIFEST_NAME);
}

static bool refuse(const struct destination *destination, const char *name, struct error *err)
{
    return error_set(err, ERROR_USAGE,
                     "%s holds %s, which tabcap did not write, so it is not overwritten: give "
                     "a new or empty folder",
                     destination->path, name);
}

static bool open_folder(struct destination *destination, struct error *err)
{
    const char *path = destination->path;
    destination->made_folder = files_make_parents(path) && mkdir(path, 0777) == 0;
    DIR *folder = destination->made_folder || errno == EEXIST ? opendir(path) : NULL;
    if (!folder)
        return error_errno(err, ERROR_USAGE, errno, "cannot write %s", path);
    bool ok =
        access(path, W_OK) == 0 || error_errno(err, ERROR_USAGE, errno, "cannot write %s", path);
    char *manifest_path = xasprintf("%s/" MANIFEST_NAME, path);
    cJSON *manifest = manifest_read(manifest_path);
    free(manifest_path);
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (text_equals(name, ".") || text_equals(name, ".."))
            continue;
        ok = is_listed(manifest, path, name) || refuse(destination, name, err);
        intern_add(&destination->old_names, name, strlen(name));
    }
    cJSON_Delete(manifest);
    closedir(folder);
    return ok;
}

struct destination *destination_open(const char *path, struct error *err)
{
    struct destination *destination = xalloc(sizeof *destination);
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    destination->path = xstrndup(path, length);
    if ((text_has_extension(path, ".zip") ? open_zip : open_folder)(destination, err))
        return destination;
    destination_free(destination);
    return NULL;
}

/* The library writes only to a file that it can rename, which the user's may not be. */
static bool fill_zip(struct destination *destination, const char *folder,
                     const struct string_list *names, struct error *err)
{
    char *path = xasprintf("%s/.zip", folder);
    bool ok = zip_write_files(path, folder, names, ZIP_COMMENT, err) &&
              file_copy(path, destination->zip, err) && outfile_finish(destination->zip, err);
    unlink(path);
    free(path);
    return ok;
}

static bool copy_in(const struct destination *destination, const char *folder, const char *name,
                    struct outfile **out, struct error *err)
{
    char *from = xasprintf("%s/%s", folder, name);
    char *to = xasprintf("%s/%s", destination->path, name);
    bool ok = access(to, F_OK) != 0 ||
              intern_find(&destination->old_names, name, strlen(name)) != INTERN_NONE ||
              refuse(destination, name, err);
    ok = ok && (*out = outfile_open(to, OUTFILE_PLAIN, err)) && file_copy(from, *out, err);
    free(from);
    free(to);
    return ok;
}

static void remove_outdated(const struct destination *destination, const struct string_list *names)
{
    for (uint32_t old = 0; old < intern_count(&destination->old_names); old++) {
        const char *name = intern_key(&destination->old_names, old, NULL);
        bool replaced = false;
        for (size_t i = 0; i < names->count; i++)
            replaced |= text_equals(names->items[i], name);
        char *path = xasprintf("%s/%s", destination->path, name);
        if (!replaced)
            unlink(path);
        free(path);
    }
}

bool destination_fill(struct destination *destination, const char *folder,
                      const struct string_list *names, struct error *err)
{
    if (destination->zip)
        return fill_zip(destination, folder, names, err);
    struct outfile **files = xalloc(names->count * sizeof *files);
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++)
        ok = copy_in(destination, folder, names->items[i], &files[i], err);
    for (size_t i = 0; i < names->count; i++) {
        ok = ok && outfile_finish(files[i], err);
        outfile_free(files[i]);
    }
    free(files);
    if (ok)
        remove_outdated(destination, names);
    return ok;
}

void destination_free(struct destination *destination)
{
    if (!destination)
        return;
    outfile_free(destination->zip);
    /* This fails, as it should, if the folder was filled. */
    if (destination->made_folder)
        rmdir(destination->path);
    intern_free(&destination->old_names);
    free(destination->path);
    free(destination);
}
