/* Pictures of a window. A tall one is taken in bands, so its height costs no memory. Any thread. */
#pragma once

#include "capture/page/page.h"
#include "util/outfile.h"

/* In CSS pixels from the document's corner. */
struct area {
    double x;
    double y;
    double width;
    double height;
};

struct view {
    struct area document;
    struct area visible;
    double scale; /* device pixels to a CSS pixel */
};

/* Like outfile_open, but refuses a name that promises a picture of another format. */
struct outfile *screenshot_open_file(const char *path, struct error *err);

bool screenshot_measure(const struct cdp_session *window, struct wait wait, struct view *view,
                        struct error *err);

/* Writes a PNG of `area`, at `zoom` times the device's resolution, and gives its size. */
bool screenshot_take(const struct cdp_session *window, const struct view *view, struct area area,
                     double zoom, struct outfile *out, struct dimensions *size, struct error *err);
