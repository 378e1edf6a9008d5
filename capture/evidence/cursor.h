/* --record-cursor: carries the pointer and the keys into a video, on a thread of its own. */
#pragma once

#include "encode/video.h"

struct cursor;

struct cursor *cursor_new(bool shows_keys);

/* Any thread; they never block. Times are the page's. Both accept a NULL `cursor`.
 *
 * `type` is that of a pointer event, which may be a finger's, or of the protocol's mouse or touch
 * event. */
void cursor_add_pointer(struct cursor *cursor, int64_t at_us, const char *type, bool is_finger,
                        double x, double y);
void cursor_add_key(struct cursor *cursor, int64_t at_us, const char *key, bool down);

/* From now until cursor_stop, draws into `video`, whose first frame is at `start_us`. */
void cursor_start(struct cursor *cursor, struct video *video, int64_t start_us);
void cursor_stop(struct cursor *cursor);

/* Accepts NULL. */
void cursor_free(struct cursor *cursor);
