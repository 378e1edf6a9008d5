/* The documents of a page's windows, each with the context that its own scripts run in. A frame of
 * any origin is reached in the same way. Any thread may ask. */
#pragma once

#include "capture/cdp/targets.h"
#include "capture/engine/input.h"

/* A handle, copied freely. It ends with its document. */
struct frame {
    struct cdp_session session;
    char id[CDP_ID_SIZE];
    char context_id[CDP_ID_SIZE]; /* the protocol's uniqueContextId */
};

struct frames;

struct frames *frames_new(struct cdp *cdp, struct targets *targets);

/* Fails if the frame has no document before the wait ends. */
bool frames_await(struct frames *frames, const char *id, struct wait wait, struct frame *frame,
                  struct error *err);

/* The top frame of the selected window. */
bool frames_top(struct frames *frames, struct wait wait, struct frame *frame, struct error *err);

/* The other frames of the selected window, oldest first. The caller frees them. */
struct frame *frames_below_top(struct frames *frames, size_t *count);

/* Where the corner of a frame's viewport is in its window's, in CSS pixels. */
bool frames_offset(struct frames *frames, const struct cdp_session *session, const char *id,
                   struct wait wait, struct point *offset, struct error *err);

/* Accepts NULL. */
void frames_free(struct frames *frames);
