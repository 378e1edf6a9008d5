/* Brings each part of a document or an element into view in turn, for its picture, and puts the
 * page back as it was. The app hears no scroll and no mouse event meanwhile; its intersection
 * observers run, so what it loads lazily is loaded. One thread at a time.
 *
 * Chromium's own captureBeyondViewport is of no use: it resizes the window to 1x1 for a moment,
 * which closes menus, and paints neither lazy content nor what an inner box scrolls. */
#pragma once

#include "capture/cdp/targets.h"

/* In CSS pixels. */
struct area {
    double x;
    double y;
    double width;
    double height;
};

/* An element and the frame that it is in. */
struct framed_node {
    struct cdp_session session;
    char frame_id[CDP_ID_SIZE];
    double backend_node_id; /* 0 for the whole document */
};

struct scroll_capture;

/* `path` is the subject, then the element of its frame, and so on up to the window's own document.
 * Each step has a deadline of its own. `cancel` may be NULL. */
struct scroll_capture *scroll_capture_begin(const struct target *window,
                                            const struct framed_node *path, size_t depth,
                                            const struct cancel *cancel, struct error *err);

/* Passes over the subject once, and gives its size after all that this has loaded. */
bool scroll_capture_measure(struct scroll_capture *capture, struct area *subject,
                            struct error *err);

/* After that: whether all of the subject showed already. */
bool scroll_capture_fits(const struct scroll_capture *capture);

/* Shows as much of `part` as fits, from its corner on. `part` is measured from the subject's
 * corner, and `shown` from that of the window's document. */
bool scroll_capture_show(struct scroll_capture *capture, struct area part, struct area *shown,
                         struct error *err);

/* Accepts NULL. */
void scroll_capture_end(struct scroll_capture *capture);
