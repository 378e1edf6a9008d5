#include "capture/sources/read_ahead.h"

#include <string.h>
#include <sys/param.h>

#include "util/base64.h"
#include "util/mem.h"

#define PIECE_BYTES (1 << 20)
#define PIECES_AHEAD 3
#define PATIENCE_US (60 * SECOND_US)

struct read_ahead {
    struct cdp_session session;
    char *handle;
    struct cdp_request *reads[PIECES_AHEAD];
    size_t next_read;
    struct buffer piece;
    size_t handed_out;
    bool at_end;
};

static struct cdp_request *begin_read(const struct read_ahead *stream)
{
    return cdp_begin(&stream->session, "IO.read", "{handle:%s,size:%d}", stream->handle,
                     PIECE_BYTES);
}

struct read_ahead *read_ahead_new(const struct cdp_session *session, const char *handle)
{
    struct read_ahead *stream = xalloc(sizeof *stream);
    *stream = (struct read_ahead){*session, xstrdup(handle)};
    for (size_t i = 0; i < PIECES_AHEAD; i++)
        stream->reads[i] = begin_read(stream);
    return stream;
}

static bool take_piece(struct read_ahead *stream, struct error *err)
{
    struct cdp_request **slot = &stream->reads[stream->next_read++ % PIECES_AHEAD];
    cJSON *result;
    bool ok = cdp_await(*slot, wait_for(PATIENCE_US), &result, err);
    *slot = begin_read(stream);
    const char *data = json_string(result, "data", "");
    buffer_truncate(&stream->piece, 0);
    if (json_bool(result, "base64Encoded"))
        base64_decode(&stream->piece, data, strlen(data));
    else
        buffer_puts(&stream->piece, data);
    stream->handed_out = 0;
    stream->at_end = json_bool(result, "eof");
    cJSON_Delete(result);
    return ok;
}

static bool read_bytes(void *context, char *bytes, size_t capacity, size_t *size, struct error *err)
{
    struct read_ahead *stream = context;
    while (stream->handed_out == stream->piece.size && !stream->at_end) {
        if (!take_piece(stream, err))
            return false;
    }
    *size = MIN(capacity, stream->piece.size - stream->handed_out);
    memcpy(bytes, buffer_text(&stream->piece) + stream->handed_out, *size);
    stream->handed_out += *size;
    return true;
}

struct byte_source read_ahead_source(struct read_ahead *stream)
{
    return (struct byte_source){.read = read_bytes, .context = stream};
}

void read_ahead_free(struct read_ahead *stream)
{
    for (size_t i = 0; i < PIECES_AHEAD; i++)
        cdp_abandon(stream->reads[i]);
    cdp_send(&stream->session, "IO.close", "{handle:%s}", stream->handle);
    buffer_free(&stream->piece);
    free(stream->handle);
    free(stream);
}
