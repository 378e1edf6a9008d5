#include "util/infile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/files.h"
#include "util/mem.h"
#include "util/text.h"

enum {
    ZLIB_BUFFER_BYTES = 64 << 10
};

struct infile {
    gzFile stream;
    off_t size_bytes; /* 0 for a pipe */
};

struct infile *infile_open(const char *path, struct error *err)
{
    int fd = text_equals(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    gzFile stream = NULL;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            errno = EISDIR;
        else
            stream = gzdopen(fd, "rb");
    }
    if (!stream) {
        error_record(err, ERROR_USAGE, errno, "cannot read %s", path);
        if (fd >= 0)
            close(fd);
        return NULL;
    }
    gzbuffer(stream, ZLIB_BUFFER_BYTES);
    struct infile *file = xalloc(sizeof *file);
    *file = (struct infile){stream, status.st_size};
    return file;
}

static bool read_file(void *context, char *bytes, size_t capacity, size_t *size, struct error *err)
{
    struct infile *file = context;
    bool is_first = gztell(file->stream) == 0;
    int count = gzread(file->stream, bytes, capacity < INT_MAX ? capacity : INT_MAX);
    if (count >= 0) {
        *size = count;
        const char *foreign = is_first ? files_foreign_format(bytes, *size) : NULL;
        return !foreign || error_set(err, ERROR_INPUT, "%s", foreign);
    }
    int cause;
    gzerror(file->stream, &cause);
    if (cause == Z_ERRNO)
        return error_errno(err, ERROR_SYSTEM, errno, "reading failed");
    return error_set(err, ERROR_INPUT, "the gzip data is damaged");
}

static double file_fraction(void *context)
{
    struct infile *file = context;
    return file->size_bytes ? (double)gzoffset(file->stream) / (double)file->size_bytes : 0;
}

struct byte_source infile_source(struct infile *file)
{
    return (struct byte_source){read_file, file_fraction, file};
}

void infile_free(struct infile *file)
{
    if (!file)
        return;
    gzclose(file->stream);
    free(file);
}
