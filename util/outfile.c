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
#include "util/output_claims.h"
#include "util/pipes.h"
#include "util/text.h"

#define BUFFER_BYTES (128 * 1024)
/* zlib copies only what is smaller than its buffer. Of anything larger it keeps the address, and
 * after a failed write it reads from there again when it is closed. */
#define PIECE_BYTES (BUFFER_BYTES / 2)

struct outfile {
    char *path;
    char *target;    /* `path` with links resolved: what the rename replaces */
    char *temporary; /* NULL when writing directly, and once renamed */
    char *claim;
    struct pipe_relay *relay; /* if it is a pipe or a socket */
    char *relay_path;
    gzFile stream;
    int fd; /* the stream's */
    struct error failure;
    atomic_bool failed; /* set after `failure`, which then never changes */
};

static atomic_bool took_standard_output;

static int create_temporary(struct outfile *file, mode_t mode)
{
    file->target = realpath(file->path, NULL);
    if (!file->target)
        file->target = xstrdup(file->path);
    /* Not mkstemp, whose file would ignore the umask. */
    unsigned tag = 0;
    if (getentropy(&tag, sizeof tag) != 0)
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

static int open_descriptor(struct outfile *file, struct error *err)
{
    struct stat status;
    bool exists = stat(file->path, &status) == 0;
    /* By name, a socket would not open and a file that the shell appends to would be replaced. */
    if (exists && is_standard_output(&status)) {
        took_standard_output = took_standard_output || !S_ISCHR(status.st_mode);
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    }
    if (exists && S_ISFIFO(status.st_mode))
        return pipes_open_for_writing(file->path, err);
    if (exists && !S_ISREG(status.st_mode))
        return open(file->path, O_WRONLY | O_CLOEXEC);
    if (exists && access(file->path, W_OK) != 0)
        return -1;
    return create_temporary(file, exists ? status.st_mode & 0666 : 0666);
}

static bool refuse(const char *path, int cause, struct error *err)
{
    return error_errno(err, cause == ENOSPC ? ERROR_SYSTEM : ERROR_USAGE, cause, "cannot write %s",
                       path);
}

static bool relay_if_pipe(struct outfile *file, struct error *err)
{
    struct stat status;
    if (fstat(file->fd, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return true;
    file->relay = pipe_relay_new(&file->fd, err);
    if (!file->relay)
        close(file->fd);
    file->relay_path = xasprintf("/dev/fd/%d", file->fd);
    return file->relay;
}

static struct outfile *open_claimed(const char *path, char *claim, enum outfile_flags flags,
                                    struct error *err)
{
    struct outfile *file = xalloc(sizeof *file);
    file->path = xstrdup(path);
    file->claim = claim;
    file->fd = open_descriptor(file, err);
    if (!(file->fd >= 0 || refuse(path, errno, err)) || !relay_if_pipe(file, err)) {
        outfile_free(file);
        return NULL;
    }
    bool gzip =
        flags == OUTFILE_GZIP_BY_NAME ? text_has_extension(path, ".gz") : flags == OUTFILE_GZIP;
    /* "T" is zlib's mode for no compression; level 1 keeps up with a browser's output. */
    file->stream = gzdopen(file->fd, gzip ? "wb1" : "wbT");
    if (!file->stream)
        abort();
    gzbuffer(file->stream, BUFFER_BYTES);
    return file;
}

struct outfile *outfile_open(const char *path, enum outfile_flags flags, struct error *err)
{
    bool is_folder = !*path || path[strlen(path) - 1] == '/';
    if (is_folder || !files_make_parents(path)) {
        refuse(path, is_folder ? EISDIR : errno, err);
        return NULL;
    }
    char *claim = output_claim(path);
    if (!claim) {
        error_set(err, ERROR_USAGE, "two captures cannot both be written to %s", path);
        return NULL;
    }
    return open_claimed(path, claim, flags, err);
}

struct outfile *outfile_open_replacement(const struct outfile *file, struct error *err)
{
    return open_claimed(file->path, NULL, OUTFILE_PLAIN, err);
}

bool outfile_took_standard_output(void)
{
    return took_standard_output;
}

bool outfile_is_stream(const struct outfile *file)
{
    return !file->target;
}

static void fail(struct outfile *file)
{
    error_errno(&file->failure, ERROR_SYSTEM, errno, "cannot write %s", file->path);
    file->failed = true;
}

bool outfile_check(const struct outfile *file, struct error *err)
{
    struct error of_relay = {0};
    if (file->relay && !pipe_relay_check(file->relay, &of_relay))
        return error_set(err, of_relay.code, "cannot write %s: %s", file->path, of_relay.message);
    return !file->failed || error_forward(err, &file->failure);
}

bool outfile_write(struct outfile *file, const void *bytes, size_t size, struct error *err)
{
    for (size_t at = 0; at < size && !file->failure.code; at += PIECE_BYTES) {
        if (!gzwrite(file->stream, (const char *)bytes + at, MIN(size - at, PIECE_BYTES)))
            fail(file);
    }
    return outfile_check(file, err);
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
    if (file->relay)
        return file->relay_path;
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
    if (file->relay)
        pipe_relay_finish(file->relay, NULL);
    output_release(file->claim);
    file->claim = NULL;
    return outfile_check(file, err);
}

void outfile_free(struct outfile *file)
{
    if (!file)
        return;
    if (file->stream)
        gzclose(file->stream);
    pipe_relay_free(file->relay);
    output_release(file->claim);
    free(file->relay_path);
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
