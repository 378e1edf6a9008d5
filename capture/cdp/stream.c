#include "capture/cdp/stream.h"

#include <string.h>

#include "util/base64.h"
#include "util/text.h"

#define READ_BYTES (2 << 20)

bool stream_read(const struct cdp_session *session, const char *handle, struct wait wait,
                 struct buffer *out, bool *at_end, struct error *err)
{
    cJSON *result;
    if (!cdp_call(session, wait, &result, err, "IO.read", "{handle:%s,size:%d}", handle,
                  READ_BYTES))
        return false;
    const char *data = json_string(result, "data", "");
    if (json_bool(result, "base64Encoded"))
        base64_decode(out, data, strlen(data));
    else
        buffer_puts(out, data);
    *at_end = json_bool(result, "eof");
    cJSON_Delete(result);
    return true;
}

bool stream_read_all(const struct cdp_session *session, const char *handle, size_t limit_bytes,
                     struct wait wait, struct buffer *out, struct error *err)
{
    bool ok = true;
    for (bool at_end = false; ok && !at_end;) {
        ok = stream_read(session, handle, wait, out, &at_end, err);
        if (out->size > limit_bytes)
            ok = error_set(err, ERROR_INPUT, "larger than %s", text_bytes(limit_bytes).text);
    }
    cdp_send(session, "IO.close", "{handle:%s}", handle);
    return ok;
}
