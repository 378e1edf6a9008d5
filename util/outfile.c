#include "util/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/files.h"
#include "util/mem.h"

#define BUFFER_BYTES (128 * 1024)
/* zlib copies only what is smaller than its buffer. Of anything larger it keeps the address, and
 * after a failed write it reads from there again when it is closed. */
#define PIECE_BYTES (BUFFER_BYTES / 2)

struct outfile {
    char *path;
    char *target;    /* `path` with links resolved: what the rename replaces */
    char *temporary; /* NULL when writing directly, and once renamed */
    gzFile stream;
    int fd; /* the stream's */
    struct error failure;
    atomic_bool failed; /* set after `failure`, which then never changes */
};

static int create_temporary(struct outfile *file, mode_t mode)
{
    file->target = realpath(file->path, NULL);
    if (!file->target)
        file->target = xstrdup(file->path);
    /* Not mkstemp, whose file would ignore the umask. */
    unsigned tag = 0;
    if (getentropy(&tag, sizeof tag) != 0 || !files_make_parents(file->target))
        return -1;
    char *name = xasprintf("%s.%06x.part", file->target, tag & 0xFFFFFF);
    int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        free(name);
    else
        file->temporary = name;
    return fd;
}

static bool is_standard_output(const struct stat *status)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status->st_dev &&
           output.st_ino == status->st_ino;
}

static int open_descriptor(struct outfile *file)
{
    struct stat status;
    bool exists = stat(file->path, &status) == 0;
    /* By name, a socket would not open and a file that the shell appends to would be replaced. */
    if (exists && is_standard_output(&status))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (exists && !S_ISREG(status.st_mode))
        return open(file->path, O_WRONLY | O_CLOEXEC);
    if (exists && access(file->path, W_OK) != 0)
        return -1;
    if (!*file->path || file->path[strlen(file->path) - 1] == '/') {
        errno = EISDIR;
        return -1;
    }
    return create_temporary(file, exists ? status.st_mode & 0666 : 0666);
}

struct outfile *outfile_open(const char *path, enum outfile_flags flags, struct error *err)
{
    struct outfile *file = xalloc(sizeof *file);
    file->path = xstrdup(path);
    file->fd = open_descriptor(file);
    if (file->fd < 0) {
        error_errno(err, errno == ENOSPC ? ERROR_SYSTEM : ERROR_USAGE, errno, "cannot write %s",
                    path);
        outfile_free(file);
        return NULL;
    }
    /* "T" is zlib's mode for no compression; level 1 keeps up with a browser's output. */
    file->stream = gzdopen(file->fd, flags & OUTFILE_GZIP ? "wb1" : "wbT");
    if (!file->stream)
        abort();
    gzbuffer(file->stream, BUFFER_BYTES);
    return file;
}

static void fail(struct outfile *file)
{
    error_errno(&file->failure, ERROR_SYSTEM, errno, "cannot write %s", file->path);
    file->failed = true;
}

bool outfile_check(const struct outfile *file, struct error *err)
{
    return !file->failed || error_forward(err, &file->failure);
}

bool outfile_write(struct outfile *file, const void *bytes, size_t size, struct error *err)
{
    for (size_t at = 0; at < size && !file->failure.code; at += PIECE_BYTES) {
        if (!gzwrite(file->stream, (const char *)bytes + at, MIN(size - at, PIECE_BYTES)))
            fail(file);
    }
    return error_forward(err, &file->failure);
}

bool outfile_drain(struct outfile *file, struct buffer *pending, struct error *err)
{
    bool written = outfile_write(file, pending->data, pending->size, err);
    buffer_truncate(pending, 0);
    return written;
}

void outfile_release_cache(const struct outfile *file)
{
    posix_fadvise(file->fd, 0, 0, POSIX_FADV_DONTNEED);
}

const char *outfile_path(const struct outfile *file)
{
    return file->path;
}

const char *outfile_temporary_path(const struct outfile *file)
{
    return file->temporary ? file->temporary : file->path;
}

bool outfile_finish(struct outfile *file, struct error *err)
{
    if (gzclose(file->stream) != Z_OK)
        fail(file);
    file->stream = NULL;
    if (!file->failure.code && file->temporary) {
        if (rename(file->temporary, file->target) == 0)
            xstrset(&file->temporary, NULL);
        else
            fail(file);
    }
    return error_forward(err, &file->failure);
}

void outfile_free(struct outfile *file)
{
    if (!file)
        return;
    if (file->stream)
        gzclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->target);
    free(file->path);
    free(file);
}

bool outfile_save(const char *path, const void *bytes, size_t size, struct error *err)
{
    struct outfile *file = outfile_open(path, OUTFILE_PLAIN, err);
    bool saved = file && outfile_write(file, bytes, size, err) && outfile_finish(file, err);
    outfile_free(file);
    return saved;
}
