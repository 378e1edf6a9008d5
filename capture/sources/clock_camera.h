/* Takes the picture of each step of the virtual clock, in the quickest way that is sure to be
 * right. A screenshot always is. A frame of the screencast comes in half the time, but does not say
 * what it shows, so it serves only where the step can have drawn no other. One thread at a time. */
#pragma once

#include "capture/page/page.h"

struct clock_camera;

struct clock_camera *clock_camera_new(struct page *page, const struct run_options *options);

void clock_camera_aim(struct clock_camera *camera, const struct target *window);

/* `*image` lasts until the next call. It is NULL if the picture is the same as before. */
bool clock_camera_take(struct clock_camera *camera, const struct clock_step *step, struct wait wait,
                       const struct buffer **image);

void clock_camera_free(struct clock_camera *camera);
