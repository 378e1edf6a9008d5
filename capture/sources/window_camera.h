/* Single pictures of a window as it is on its screen, with the native popups that a screencast
 * lacks. They are taken on a session of their own: on the page's, the browser would resize the view
 * for an emulated scale factor, which closes a popup. Start one as {0}. One thread at a time. */
#pragma once

#include "capture/cdp/targets.h"

struct window_camera {
    struct cdp_session session;
    char window_id[CDP_ID_SIZE]; /* "" while there is no session */
};

/* Has the window paint, and waits until all that it was painting is on its screen. `image` may be
 * NULL; otherwise the picture is appended to it. */
bool window_camera_take(struct window_camera *camera, const struct target *window,
                        const char *format, int quality, struct wait wait, struct buffer *image);

void window_camera_close(struct window_camera *camera);
