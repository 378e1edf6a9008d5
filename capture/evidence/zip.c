#include "capture/evidence/zip.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#define ZLIB_CONST
#include <zlib.h>

#include "capture/evidence/file_bytes.h"

#define VERSION 20
#define MADE_ON_UNIX (3 << 8)
#define SIZES_FOLLOW (1 << 3)
#define NAMES_ARE_UTF8 (1 << 11)
#define FILE_MODE 0100644U

struct entry {
    struct zip *zip;
    const char *name;
    struct tm time;
    z_stream stream;
    uint32_t crc;
};

static void put(struct buffer *out, uint64_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        buffer_putc(out, (char)(value >> 8 * i));
}

static bool too_large(const struct zip *zip, struct error *err)
{
    return error_set(err, ERROR_USAGE, "%s would hold more than 4 GiB: use a folder instead",
                     outfile_path(zip->out));
}

static bool emit(struct zip *zip, const void *bytes, size_t size, struct error *err)
{
    zip->size_bytes += size;
    return zip->size_bytes < UINT32_MAX ? outfile_write(zip->out, bytes, size, err)
                                        : too_large(zip, err);
}

static bool emit_and_free(struct zip *zip, struct buffer *bytes, struct error *err)
{
    bool ok = emit(zip, bytes->data, bytes->size, err);
    buffer_free(bytes);
    return ok;
}

static void put_sizes(struct buffer *out, const struct entry *entry)
{
    put(out, entry->crc, 4);
    put(out, entry->stream.total_out, 4);
    put(out, entry->stream.total_in, 4);
}

/* What an entry's header shares with its line in the directory. */
static void put_description(struct buffer *out, const struct entry *entry)
{
    const struct tm *time = &entry->time;
    put(out, VERSION, 2);
    put(out, SIZES_FOLLOW | NAMES_ARE_UTF8, 2);
    put(out, Z_DEFLATED, 2);
    put(out, time->tm_hour << 11 | time->tm_min << 5 | time->tm_sec / 2, 2);
    put(out, (unsigned)(time->tm_year - 80) << 9 | (time->tm_mon + 1) << 5 | time->tm_mday, 2);
    put_sizes(out, entry);
    put(out, strlen(entry->name), 2);
    put(out, 0, 2); /* extra fields */
}

/* No bytes mean the end. */
static bool deflate_piece(void *context, const void *bytes, size_t size, struct error *err)
{
    struct entry *entry = context;
    z_stream *stream = &entry->stream;
    if (size > 0)
        entry->crc = crc32(entry->crc, bytes, size);
    stream->next_in = bytes;
    stream->avail_in = size;
    unsigned char packed[64 * 1024];
    bool ok;
    do {
        stream->next_out = packed;
        stream->avail_out = sizeof packed;
        deflate(stream, size > 0 ? Z_NO_FLUSH : Z_FINISH);
        ok = emit(entry->zip, packed, sizeof packed - stream->avail_out, err);
    } while (ok && stream->avail_out == 0);
    stream->next_out = NULL;
    return ok && (stream->total_in < UINT32_MAX || too_large(entry->zip, err));
}

static void list(struct zip *zip, const struct entry *entry, uint64_t offset)
{
    struct buffer *out = &zip->directory;
    buffer_puts(out, "PK\1\2");
    put(out, MADE_ON_UNIX | VERSION, 2);
    put_description(out, entry);
    put(out, 0, 6); /* comment, disk, internal attributes */
    put(out, FILE_MODE << 16, 4);
    put(out, offset, 4);
    buffer_puts(out, entry->name);
    zip->count++;
}

bool zip_add(struct zip *zip, const char *name, const char *path, bool compress, struct error *err)
{
    struct entry entry = {zip, name};
    localtime_r(&(time_t){time(NULL)}, &entry.time);
    if (deflateInit2(&entry.stream, compress ? Z_BEST_SPEED : Z_NO_COMPRESSION, Z_DEFLATED,
                     -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        abort();
    uint64_t offset = zip->size_bytes;
    struct buffer record = {0};
    buffer_puts(&record, "PK\3\4");
    put_description(&record, &entry);
    buffer_puts(&record, name);
    bool ok = emit_and_free(zip, &record, err) &&
              file_read_pieces(path, deflate_piece, &entry, err) &&
              deflate_piece(&entry, NULL, 0, err);
    if (ok) {
        list(zip, &entry, offset);
        buffer_puts(&record, "PK\7\10");
        put_sizes(&record, &entry);
        ok = emit_and_free(zip, &record, err);
    }
    deflateEnd(&entry.stream);
    return ok;
}

bool zip_finish(struct zip *zip, const char *comment, struct error *err)
{
    struct buffer *out = &zip->directory;
    size_t directory_bytes = out->size;
    buffer_puts(out, "PK\5\6");
    put(out, 0, 4);          /* disks */
    put(out, zip->count, 2); /* on this disk */
    put(out, zip->count, 2);
    put(out, directory_bytes, 4);
    put(out, zip->size_bytes, 4);
    put(out, strlen(comment), 2);
    buffer_puts(out, comment);
    return emit_and_free(zip, out, err) && outfile_finish(zip->out, err);
}

void zip_free(struct zip *zip)
{
    buffer_free(&zip->directory);
}
