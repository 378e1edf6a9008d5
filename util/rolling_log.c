#include "util/rolling_log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/files.h"
#include "util/wait.h"

/* A file is given back whole, so it holds only a small share of the limit, and a few seconds. */
#define FILES_IN_LIMIT 16
#define FILE_SPAN_US (5 * SECOND_US)
/* In a long log, files hold more, so that their number stays small. */
#define FILES_IN_SPAN 16

static bool needs_new_file(const struct rolling_log *log, int64_t now_us)
{
    if (!log->records.count)
        return true;
    const struct rolling_record *last = &log->records.items[log->records.count - 1];
    int64_t span_us = log->file_start_us - log->records.items[0].at_us;
    return last->offset > log->limit_bytes / FILES_IN_LIMIT ||
           now_us - log->file_start_us > MAX(FILE_SPAN_US, span_us / FILES_IN_SPAN);
}

bool rolling_log_add(struct rolling_log *log, struct rolling_record record, const void *bytes,
                     struct error *err)
{
    bool is_first = needs_new_file(log, record.at_us);
    if (is_first) {
        record.fd = files_open_nameless(log->neighbour_path);
        record.offset = 0;
        log->file_start_us = record.at_us;
    } else {
        const struct rolling_record *last = &log->records.items[log->records.count - 1];
        record.fd = last->fd;
        record.offset = last->offset + (int64_t)last->size;
    }
    ssize_t count = record.fd < 0 ? -1 : pwrite(record.fd, bytes, record.size, record.offset);
    if (count != (ssize_t)record.size) {
        error_record(err, ERROR_SYSTEM, count < 0 ? errno : ENOSPC, "cannot write beside %s",
                     log->neighbour_path);
        if (is_first && record.fd >= 0)
            close(record.fd);
        return false;
    }
    VECTOR_PUSH(&log->records, record);
    log->size_bytes += count;
    return true;
}

bool rolling_log_read(const struct rolling_record *record, struct buffer *out, struct error *err)
{
    buffer_truncate(out, 0);
    ssize_t count =
        pread(record->fd, buffer_reserve(out, record->size), record->size, record->offset);
    if (count != (ssize_t)record->size)
        return error_errno(err, ERROR_SYSTEM, count < 0 ? errno : EIO,
                           "cannot read a temporary file");
    buffer_commit(out, record->size);
    return true;
}

static bool ends_file(const struct rolling_log *log, size_t index)
{
    const struct rolling_record *records = log->records.items;
    return index + 1 == log->records.count || records[index + 1].fd != records[index].fd;
}

size_t rolling_log_count_expired(const struct rolling_log *log, int64_t from_us)
{
    size_t count = 0;
    int64_t left_bytes = log->size_bytes;
    bool is_over = left_bytes > log->limit_bytes;
    for (size_t i = 0; i < log->records.count; i++) {
        const struct rolling_record *record = &log->records.items[i];
        if (!is_over && record->at_us >= from_us)
            break;
        left_bytes -= (int64_t)record->size;
        if (ends_file(log, i)) {
            count = i + 1;
            is_over = left_bytes > log->limit_bytes;
        }
    }
    return count;
}

void rolling_log_drop(struct rolling_log *log, size_t count)
{
    if (!count)
        return;
    struct rolling_record *records = log->records.items;
    for (size_t i = 0; i < count; i++) {
        log->size_bytes -= (int64_t)records[i].size;
        if (ends_file(log, i))
            close(records[i].fd);
    }
    log->records.count -= count;
    memmove(records, records + count, log->records.count * sizeof *records);
}

void rolling_log_free(struct rolling_log *log)
{
    rolling_log_drop(log, log->records.count);
    free(log->records.items);
    *log = (struct rolling_log){.neighbour_path = log->neighbour_path,
                                .limit_bytes = log->limit_bytes};
}
