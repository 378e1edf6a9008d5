/* --record-cursor: carries the pointer and the keys into a video, on a thread of its own. */
#pragma once

#include "encode/video.h"

struct cursor;

struct cursor *cursor_new(void);

/* Any thread; they never block. Times are by clock_now_us. Both accept a NULL `cursor`. */
void cursor_add_pointer(struct cursor *cursor, int64_t at_us, enum video_pointer_action action,
                        double x, double y);
void cursor_add_key(struct cursor *cursor, int64_t at_us, const char *key, bool down);

/* From now until cursor_stop, draws into `video`, whose first frame is at `start_us`. */
void cursor_start(struct cursor *cursor, struct video *video, int64_t start_us);
void cursor_stop(struct cursor *cursor);

/* Accepts NULL. */
void cursor_free(struct cursor *cursor);
