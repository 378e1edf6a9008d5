/* Input that is read piece by piece: where bytes come from, and a file as such a source. */
#pragma once

#include <stddef.h>

#include "util/error.h"

struct byte_source {
    /* Stores 1 to `capacity` bytes and their number, or 0 at the end. It may block. */
    bool (*read)(void *context, char *bytes, size_t capacity, size_t *size, struct error *err);
    /* How much of the whole has been read, 0 to 1. May be NULL. */
    double (*fraction)(void *context);
    void *context;
};

/* A file, gzipped or not. A gzipped file that was cut short just ends. One thread at a time. */
struct infile;

/* "-" is standard input. A path that cannot be read fails with ERROR_USAGE. */
struct infile *infile_open(const char *path, struct error *err);

/* Valid until infile_free. */
struct byte_source infile_source(struct infile *file);

/* Accepts NULL. */
void infile_free(struct infile *file);
