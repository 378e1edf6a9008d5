/* The documents of a page's windows, each with the context that its own scripts run in. A frame of
 * any origin is reached in the same way. Any thread may ask. */
#pragma once

#include "capture/cdp/targets.h"
#include "capture/input/input.h"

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

/* The top frame of a window. Fails if that has closed. */
bool frames_top(struct frames *frames, struct target window, struct wait wait, struct frame *frame,
                struct error *err);

/* The other frames of a window, oldest first. The caller frees them. */
struct frame *frames_below_top(struct frames *frames, struct target window, size_t *count);

/* Whether a call in `frame` ended in `failure` because its document has gone. The event that says
 * so may follow the failure, and is waited for. */
bool frames_lost(struct frames *frames, const struct frame *frame, const struct error *failure,
                 struct wait wait);

/* The frame that `frame` is in, and the backendNodeId of its element there. */
bool frames_owner(struct frames *frames, const struct frame *frame, struct wait wait,
                  struct frame *parent, double *element_id, struct error *err);

/* Turns points in a frame's viewport into points in its window's, through every transform and zoom
 * on the way. Both are in CSS pixels. */
bool frames_to_window(struct frames *frames, const struct frame *frame, struct wait wait,
                      struct point *points, size_t count, struct error *err);

/* Accepts NULL. */
void frames_free(struct frames *frames);
