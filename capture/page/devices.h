/* What --device stands for. */
#pragma once

#include "capture/options.h"

struct device {
    struct dimensions viewport; /* the whole screen, as DevTools has it */
    double scale;
    bool is_mobile; /* it has a touch screen, and lays pages out by their viewport <meta> */
    const struct device_system *system;
    const char *model;
};

/* The device that the options name, or NULL. */
const struct device *device_of(const struct page_options *options);

/* Gives the options their device's size, scale and touch screen, where those were not given. */
void device_fill_options(struct page_options *options);

/* Appends the members of Emulation.setUserAgentOverride that describe the device, which may be
 * NULL. `product` is the browser's, as in "Chrome/156.0.8078.159". */
void device_write_user_agent(struct buffer *out, const struct device *device, const char *product);
