/* A bounded queue of records in a nameless file. Any thread may add; one thread at a time reads.
 * The reader takes no lock, so however little it gets to run, it never holds up those who add. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

struct spool;

struct spool_record {
    int64_t at_us;
    int64_t position; /* in the queue; it grows from each record to the next */
    uint32_t size;
    uint32_t kind;
};

/* The file lies beside `neighbour_path` and never grows past `capacity_bytes`. */
struct spool *spool_new(const char *neighbour_path, int64_t capacity_bytes, struct error *err);

/* Fails if the disk is full, or if less than `spare_bytes` of the capacity would be left. */
bool spool_add(struct spool *spool, uint32_t kind, int64_t at_us, const void *bytes, size_t size,
               int64_t spare_bytes, struct error *err);

/* Fails if the disk has ever refused a record. Any thread. */
bool spool_check(const struct spool *spool, struct error *err);

/* What was added and is not yet released. Any thread. */
int64_t spool_used_bytes(const struct spool *spool);

/* Whether spool_next has a record to give. */
bool spool_has_next(const struct spool *spool);

/* Describes the next record. Its bytes can be read until they are released. */
bool spool_next(struct spool *spool, struct spool_record *record, struct error *err);

bool spool_read(const struct spool *spool, const struct spool_record *record, void *bytes,
                struct error *err);

/* Gives back the space of the records that spool_next has given, up to the one at `position`. */
void spool_release(struct spool *spool, int64_t position);

void spool_free(struct spool *spool);
