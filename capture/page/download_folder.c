#include "capture/page/download_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/files.h"
#include "util/mem.h"
#include "util/platform.h"
#include "util/text.h"

#define KEPT_SECONDS (7 * 24 * 3600)
#define MAX_STEM_BYTES 200
#define MAX_EXTENSION_BYTES 16

bool download_folder_check(const char *chosen, struct error *err)
{
    if (!chosen)
        return true;
    char *inside = xasprintf("%s/.", chosen);
    bool ok = (files_make_parents(inside) && access(inside, W_OK) == 0) ||
              error_errno(err, ERROR_USAGE, errno, "--download-dir: cannot write in %s", chosen);
    free(inside);
    return ok;
}

static void remove_old_folders(void)
{
    char *pattern = files_cache_path("downloads/??????");
    glob_t found = {0};
    if (pattern)
        glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (lstat(found.gl_pathv[i], &status) == 0 && time(NULL) - status.st_mtime > KEPT_SECONDS)
            files_remove_tree(found.gl_pathv[i]);
    }
    globfree(&found);
    free(pattern);
}

void download_folder_init(struct download_folder *folder, const char *chosen)
{
    folder->path = chosen ? realpath(chosen, NULL) : NULL;
    remove_old_folders();
}

static bool make_default(struct download_folder *folder, struct error *err)
{
    char *path = files_cache_path("downloads/XXXXXX");
    if (path && files_make_parents(path) && mkdtemp(path)) {
        folder->path = path;
        return true;
    }
    free(path);
    return error_set(err, ERROR_SYSTEM, "the cache folder cannot be written: give --download-dir");
}

/* Creates the file, so that no other page can take its name. */
static int create_unused(const char *folder, const char *name, char **path)
{
    const char *slash = strrchr(name, '/');
    name = slash ? slash + 1 : name;
    name += strspn(name, ".");
    name = *name ? name : "download";
    const char *dot = strrchr(name, '.');
    const char *extension = dot && strlen(dot) <= MAX_EXTENSION_BYTES ? dot : strchr(name, '\0');
    int stem = (int)text_cut(name, extension - name, MAX_STEM_BYTES);
    for (int number = 1;; number++) {
        *path = number == 1 ? xasprintf("%s/%.*s%s", folder, stem, name, extension)
                            : xasprintf("%s/%.*s (%d)%s", folder, stem, name, number, extension);
        int fd = open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
        free(*path);
    }
}

/* The two folders are often on different file systems, so this is no rename. */
static bool copy_file(const char *file, int out)
{
    int in = open(file, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return false;
    bool ok = platform_copy_file(in, out);
    close(in);
    return ok;
}

char *download_folder_add(struct download_folder *folder, const char *file, const char *name,
                          struct error *err)
{
    if (!folder->path && !make_default(folder, err))
        return NULL;
    char *path;
    int fd = create_unused(folder->path, name, &path);
    bool ok = (fd >= 0 && copy_file(file, fd)) ||
              error_errno(err, ERROR_SYSTEM, errno, "cannot write %s", path);
    if (fd >= 0) {
        close(fd);
        unlink(ok ? file : path);
    }
    if (ok)
        return path;
    free(path);
    return NULL;
}

void download_folder_free(struct download_folder *folder)
{
    free(folder->path);
}
