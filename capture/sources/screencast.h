/* The selected window's frames, on their way into a video. The I/O thread queues them, and a thread
 * of the screencast's own hands them over. The other functions belong to one thread. */
#pragma once

#include "capture/page/page.h"
#include "capture/sources/fine_screen.h"
#include "capture/sources/view_size.h"
#include "encode/video.h"

/* Emitted with {disturbed: true} and then false around anything, such as a full-page screenshot,
 * that makes a window paint what its viewer would not see. */
#define VIEW_DISTURBED "tabcap.viewDisturbed"

/* Emitted with a `targetId` when the picture has followed the selection to that window. */
#define SCREENCAST_MOVED "tabcap.screencastMoved"

struct screencast;

/* Pixels to a CSS pixel: --record-scale, or else what suits the device. */
double screencast_scale(const struct page *page, const struct run_options *options);

/* Of the video, in pixels. */
struct dimensions screencast_size(const struct page *page, const struct run_options *options);

/* Of the pictures on their way to the encoder, as the protocol names them. */
const char *screencast_format(const struct run_options *options);
int screencast_quality(const struct run_options *options);

/* For one who listens to the frames itself. A frame that does not show the whole view is to be left
 * out, and the view is then mended. */
struct cdp_request *screencast_request(const struct run_options *options, struct dimensions size,
                                       const struct cdp_session *window, int every_nth);
struct view_size screencast_view(const struct page *page);
void screencast_resize_view(struct view_size *view, const struct cdp_event *viewport_changed);
bool screencast_shows_whole_view(struct view_size *view, const struct cdp_event *event);

/* Borrows `screen`, which may be NULL. */
struct screencast *screencast_new(struct page *page, struct video *video,
                                  const struct run_options *options, struct fine_screen *screen);

/* Returns once there is a first frame. `*start_us` is then the time of the video's beginning. */
bool screencast_start(struct screencast *cast, struct wait wait, int64_t *start_us,
                      struct error *err);

/* Ends on the window's last picture. Returns how many frames were lost on the way. */
size_t screencast_stop(struct screencast *cast, int64_t end_us);

/* After screencast_stop: the frames a second that the page got, if it kept asking for them through
 * half of the video or more. Otherwise 0. */
double screencast_page_fps(const struct screencast *cast);

/* After screencast_stop. Accepts NULL. */
void screencast_free(struct screencast *cast);
