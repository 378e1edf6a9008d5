#include "util/tempdir.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/files.h"
#include "util/mem.h"

/* Chromium makes a socket two levels further down, and a socket's path has 107 bytes at most. */
#define LONGEST_BASE 48
#define LOCK_NAME "tabcap.lock"

static void remove_abandoned(const char *base)
{
    char *pattern = xasprintf("%s/tabcap-*/" LOCK_NAME, base);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = found.gl_pathv[i];
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (fd < 0)
            continue;
        /* An empty lock file is one whose owner is just about to lock it. */
        struct stat status;
        if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && status.st_size > 0 &&
            flock(fd, LOCK_EX | LOCK_NB) == 0) {
            path[strlen(path) - sizeof LOCK_NAME] = '\0';
            files_remove_tree(path);
        }
        close(fd);
    }
    globfree(&found);
    free(pattern);
}

bool tempdir_create(struct tempdir *folder, struct error *err)
{
    const char *base = getenv("TMPDIR");
    if (!base || *base != '/' || strlen(base) > LONGEST_BASE)
        base = "/tmp";
    remove_abandoned(base);
    char *path = xasprintf("%s/tabcap-XXXXXX", base);
    if (!mkdtemp(path)) {
        free(path);
        return error_errno(err, ERROR_SYSTEM, errno, "cannot make a temporary folder in %s", base);
    }
    char *lock_path = xasprintf("%s/" LOCK_NAME, path);
    *folder = (struct tempdir){path, open(lock_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
    free(lock_path);
    if (flock(folder->lock_fd, LOCK_EX) != 0 || ftruncate(folder->lock_fd, 1) != 0)
        return error_errno(err, ERROR_SYSTEM, errno, "cannot write in %s", path);
    return true;
}

static void release(struct tempdir *folder)
{
    close(folder->lock_fd);
    free(folder->path);
    *folder = (struct tempdir){0};
}

void tempdir_keep(struct tempdir *folder)
{
    char *lock_path = xasprintf("%s/" LOCK_NAME, folder->path);
    unlink(lock_path);
    free(lock_path);
    release(folder);
}

void tempdir_remove(struct tempdir *folder)
{
    if (!folder->path)
        return;
    files_remove_tree(folder->path);
    release(folder);
}
