/* A file's bytes as they are on disk, a piece at a time. "-" is standard input. Any thread. */
#pragma once

#include <stdint.h>

#include "util/outfile.h"

typedef bool piece_reader(void *context, const void *bytes, size_t size, struct error *err);

bool file_read_pieces(const char *path, piece_reader *read, void *context, struct error *err);

/* Leaves `out` unfinished. */
bool file_copy(const char *path, struct outfile *out, struct error *err);

struct file_digest {
    int64_t size_bytes;
    char sha256[65]; /* in hexadecimal */
};

bool file_digest(const char *path, struct file_digest *digest, struct error *err);
