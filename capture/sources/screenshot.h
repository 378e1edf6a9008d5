/* Pictures of a window, a document or an element. What does not fit the window is taken in tiles,
 * so its height costs no memory. Any thread. */
#pragma once

#include "capture/sources/scroll_capture.h"
#include "util/option.h"
#include "util/outfile.h"

struct screenshot_request {
    struct target window;
    bool full_page;
    const struct framed_node *element; /* or NULL; a path, as scroll_capture_begin takes it */
    size_t element_depth;
    struct area element_box; /* where it is in the window now */
    int max_width;           /* in pixels; 0 for the device's resolution */
    struct wait wait;        /* for the page to answer at all. Its token also cancels the rest. */
};

/* Like outfile_open, but refuses a name that promises a picture of another format. */
struct outfile *screenshot_open_file(const char *path, struct error *err);

/* Writes a PNG, and gives its size. */
bool screenshot_take(const struct screenshot_request *request, struct outfile *out,
                     struct dimensions *size, struct error *err);
