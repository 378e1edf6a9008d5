/* Numbers the distinct call frames of a file, so that samples and events hold four bytes for one.
 * Start it as {0}. One thread at a time. */
#pragma once

#include "trace/script_maps.h"
#include "util/intern.h"
#include "util/json_reader.h"

#define NO_FRAME INTERN_NONE

struct call_frames {
    struct intern keys;
    struct buffer key;
};

/* A frame while its members are read. Its buffers are reused from one frame to the next. */
struct frame_fields {
    struct buffer function_name, url, script_id;
    int line, column;
};

void frame_fields_free(struct frame_fields *fields);

/* Reads the member's value if it is part of a frame, and skips it otherwise. */
void frame_fields_read_member(struct frame_fields *fields, struct json_reader *reader,
                              struct json_text key);

/* Reads an object, such as a callFrame. */
void frame_fields_read(struct frame_fields *fields, struct json_reader *reader);

/* `origin` is the number of the first line and column: 0 in profiles, 1 in trace events. */
uint32_t call_frames_add(struct call_frames *frames, const struct frame_fields *fields, int origin);

/* Valid until the next call_frames_add. */
struct call_frame call_frames_get(const struct call_frames *frames, uint32_t number);

void call_frames_free(struct call_frames *frames);
