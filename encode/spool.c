#include "encode/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/files.h"
#include "util/mem.h"
#include "util/platform.h"

/* Small enough that most bytes are given back before the kernel has written them to the disk. */
#define RECLAIM_BYTES (4 << 20)

/* The file is a ring: a position's offset is the position modulo the capacity. */
struct spool {
    int fd;
    int64_t capacity;
    _Atomic int64_t added;    /* the end of the last whole record */
    _Atomic int64_t released; /* the reader needs nothing before this */
    int64_t next;             /* the reader's */
    _Atomic int write_errno;
    pthread_mutex_t adding;
    int64_t reclaimed; /* under `adding` */
};

struct spool *spool_new(const char *neighbour_path, int64_t capacity_bytes, struct error *err)
{
    int fd = files_open_nameless(neighbour_path);
    if (fd < 0) {
        error_record(err, ERROR_SYSTEM, errno, "cannot make a file beside %s", neighbour_path);
        return NULL;
    }

    struct spool *spool = xalloc(sizeof *spool);
    spool->fd = fd;
    spool->capacity = capacity_bytes;
    pthread_mutex_init(&spool->adding, NULL);
    return spool;
}

/* How much of `size` bytes at `position` comes before the ring wraps. */
static int64_t piece_size(const struct spool *spool, int64_t position, int64_t size)
{
    return MIN(size, spool->capacity - position % spool->capacity);
}

static bool write_at(const struct spool *spool, int64_t position, const void *bytes, int64_t size)
{
    for (int64_t done = 0; done < size;) {
        ssize_t count = pwrite(spool->fd, (const char *)bytes + done,
                               piece_size(spool, position + done, size - done),
                               (position + done) % spool->capacity);
        if (count < 0 && errno != EINTR)
            return false;
        done += MAX(count, 0);
    }
    return true;
}

static bool read_at(const struct spool *spool, int64_t position, void *bytes, int64_t size,
                    struct error *err)
{
    for (int64_t done = 0; done < size;) {
        ssize_t count =
            pread(spool->fd, (char *)bytes + done, piece_size(spool, position + done, size - done),
                  (position + done) % spool->capacity);
        if (count == 0 || (count < 0 && errno != EINTR))
            return error_errno(err, ERROR_SYSTEM, count ? errno : EIO, "cannot read the spool");
        done += MAX(count, 0);
    }
    return true;
}

/* Those who add do this, not the reader, because it locks the file inside the kernel. Where the
 * file system has no holes, the space stays in use until the ring comes round to it. */
static void reclaim(struct spool *spool, int64_t released)
{
    while (spool->reclaimed < released) {
        int64_t size = piece_size(spool, spool->reclaimed, released - spool->reclaimed);
        platform_punch_hole(spool->fd, spool->reclaimed % spool->capacity, size);
        spool->reclaimed += size;
    }
}

static bool append(struct spool *spool, struct spool_record *record, const void *bytes,
                   int64_t spare_bytes, struct error *err)
{
    record->position = spool->added;
    int64_t body = record->position + (int64_t)sizeof *record;
    int64_t end = body + record->size;
    int64_t needed_from = end + spare_bytes - spool->capacity;
    int64_t released = spool->released;
    if (released - spool->reclaimed >= RECLAIM_BYTES || spool->reclaimed < needed_from)
        reclaim(spool, released);
    if (spool->reclaimed < needed_from)
        return error_set(err, ERROR_SYSTEM, "the encoder is too far behind");
    if (!write_at(spool, record->position, record, sizeof *record) ||
        !write_at(spool, body, bytes, record->size)) {
        spool->write_errno = errno;
        /* On a full disk, this may be the room that the video needs for its ending. */
        reclaim(spool, released);
        return spool_check(spool, err);
    }
    spool->added = end;
    return true;
}

bool spool_check(const struct spool *spool, struct error *err)
{
    return !spool->write_errno ||
           error_errno(err, ERROR_SYSTEM, spool->write_errno, "cannot write the spool");
}

bool spool_add(struct spool *spool, uint32_t kind, int64_t at_us, const void *bytes, size_t size,
               int64_t spare_bytes, struct error *err)
{
    struct spool_record record = {.at_us = at_us, .size = MIN(size, UINT32_MAX), .kind = kind};
    pthread_mutex_lock(&spool->adding);
    bool added = append(spool, &record, bytes, spare_bytes, err);
    pthread_mutex_unlock(&spool->adding);
    return added;
}

int64_t spool_used_bytes(const struct spool *spool)
{
    return spool->added - spool->released;
}

bool spool_has_next(const struct spool *spool)
{
    return spool->next < spool->added;
}

bool spool_next(struct spool *spool, struct spool_record *record, struct error *err)
{
    if (!read_at(spool, spool->next, record, sizeof *record, err))
        return false;
    spool->next += (int64_t)sizeof *record + record->size;
    return true;
}

bool spool_read(const struct spool *spool, const struct spool_record *record, void *bytes,
                struct error *err)
{
    return read_at(spool, record->position + (int64_t)sizeof *record, bytes, record->size, err);
}

void spool_release(struct spool *spool, int64_t position)
{
    spool->released = MIN(position, spool->next);
}

void spool_free(struct spool *spool)
{
    if (!spool)
        return;
    close(spool->fd);
    pthread_mutex_destroy(&spool->adding);
    free(spool);
}
