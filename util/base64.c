#include "util/base64.h"

#include <libwebsockets.h>

void base64_encode(struct buffer *out, const void *bytes, size_t size)
{
    size_t room = size / 3 * 4 + 8;
    int written = lws_b64_encode_string(bytes, (int)size, buffer_reserve(out, room), (int)room);
    buffer_commit(out, written > 0 ? written : 0);
}

void base64_decode(struct buffer *out, const char *text, size_t length)
{
    size_t room = length / 4 * 3 + 8;
    int written =
        lws_b64_decode_string_len(text, (int)length, buffer_reserve(out, room), (int)room);
    buffer_commit(out, written > 0 ? written : 0);
}
