/* One of the protocol's text streams as a byte source. The browser prepares the next pieces while
 * we work on the last. One thread at a time. */
#pragma once

#include "capture/cdp/cdp.h"
#include "util/infile.h"

struct read_ahead;

struct read_ahead *read_ahead_new(const struct cdp_session *session, const char *handle);

/* Valid until read_ahead_free. */
struct byte_source read_ahead_source(struct read_ahead *stream);

/* Also closes the stream. */
void read_ahead_free(struct read_ahead *stream);
