/* The latest records of an endless stream, in nameless files, so that neither memory nor disk
 * grows. Start one as {.neighbour_path, .limit_bytes}. One thread at a time. */
#pragma once

#include <stdint.h>

#include "util/buffer.h"
#include "util/mem.h"

struct rolling_record {
    int64_t at_us;
    int64_t number; /* these two are the owner's to give a meaning */
    int kind;
    int fd;
    int64_t offset;
    size_t size;
};

struct rolling_log {
    const char *neighbour_path; /* the files lie beside it; borrowed */
    int64_t limit_bytes;

    VECTOR(struct rolling_record) records; /* in the order in which they were added */
    int64_t size_bytes;
    int64_t file_start_us; /* of the file that is being filled */
};

/* Takes `at_us`, `number`, `kind` and `size` from `record`. */
bool rolling_log_add(struct rolling_log *log, struct rolling_record record, const void *bytes,
                     struct error *err);

/* Makes `out` hold the record's bytes. */
bool rolling_log_read(const struct rolling_record *record, struct buffer *out, struct error *err);

/* How many of the first records can go, a file at a time: those from before `from_us`, and those
 * that put the log over its limit. */
size_t rolling_log_count_expired(const struct rolling_log *log, int64_t from_us);

/* `count` is what rolling_log_count_expired gave, or the number of all records. */
void rolling_log_drop(struct rolling_log *log, size_t count);

/* Leaves it empty and usable. */
void rolling_log_free(struct rolling_log *log);
