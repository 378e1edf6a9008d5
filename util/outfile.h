/* An output file that appears under its name only when it is whole, so a failure never replaces a
 * good file with a broken one. Until then it is NAME.XXXXXX.part in the same folder. A path that
 * names a device, a pipe or standard output is written directly: see also util/pipes.h. One thread
 * at a time. */
#pragma once

#include "util/buffer.h"

struct outfile;

enum outfile_flags {
    OUTFILE_PLAIN = 0,
    OUTFILE_GZIP,
    OUTFILE_GZIP_BY_NAME, /* if the path ends in ".gz" */
};

/* Makes missing parent folders. A path that cannot be written, or that another outfile of this
 * process is writing, fails here, with ERROR_USAGE. */
struct outfile *outfile_open(const char *path, enum outfile_flags flags, struct error *err);

/* A second file for the same path, to be finished in the place of `file`, which is no stream. */
struct outfile *outfile_open_replacement(const struct outfile *file, struct error *err);

/* Whether a file has been written to standard output, so that nothing else may be. */
bool outfile_took_standard_output(void);

/* Whether it is written directly, and so cannot be read back or replaced. */
bool outfile_is_stream(const struct outfile *file);

/* Buffered. A failure is also remembered, and fails outfile_finish. */
bool outfile_write(struct outfile *file, const void *bytes, size_t size, struct error *err);

/* Writes what `pending` holds and empties it. */
bool outfile_drain(struct outfile *file, struct buffer *pending, struct error *err);

/* Sends what the kernel has cached of the file on its way to the disk, and frees what has arrived
 * there. A slow disk can make it wait. */
void outfile_release_cache(const struct outfile *file);

/* Fails if a write has. Any thread. */
bool outfile_check(const struct outfile *file, struct error *err);

/* The name that the file will have. */
const char *outfile_path(const struct outfile *file);

/* The name that it has now, for a library that writes the file by itself. */
const char *outfile_temporary_path(const struct outfile *file);

/* Flushes the file and gives it its name. */
bool outfile_finish(struct outfile *file, struct error *err);

/* Removes the file unless it was finished. Accepts NULL. */
void outfile_free(struct outfile *file);

/* Opens, writes and finishes a file in one step. */
bool outfile_save(const char *path, const void *bytes, size_t size, struct error *err);
