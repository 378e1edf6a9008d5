/* The protocol's IO streams. */
#pragma once

#include "capture/cdp/cdp.h"

/* Appends the stream's next bytes, and says whether it has no more for now. */
bool stream_read(const struct cdp_session *session, const char *handle, struct wait wait,
                 struct buffer *out, bool *at_end, struct error *err);

/* Appends all of a stream, up to `limit_bytes`, and closes it. */
bool stream_read_all(const struct cdp_session *session, const char *handle, size_t limit_bytes,
                     struct wait wait, struct buffer *out, struct error *err);
