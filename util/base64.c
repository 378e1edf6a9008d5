#include "util/base64.h"

#include <ctype.h>
#include <libwebsockets.h>

void base64_encode(struct buffer *out, const void *bytes, size_t size)
{
    size_t room = size / 3 * 4 + 8;
    int written = lws_b64_encode_string(bytes, (int)size, buffer_reserve(out, room), (int)room);
    buffer_commit(out, written > 0 ? written : 0);
}

void base64_decode(struct buffer *out, const char *text, size_t length)
{
    /* The library would make one more byte out of a final line break. */
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    size_t room = length / 4 * 3 + 8;
    int written =
        lws_b64_decode_string_len(text, (int)length, buffer_reserve(out, room), (int)room);
    buffer_commit(out, written > 0 ? written : 0);
}
