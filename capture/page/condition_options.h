/* The conditions among a page's options, as data: checked, changed, written down and read back. */
#pragma once

#include "capture/options.h"

struct position {
    double latitude;
    double longitude;
    double accuracy_m;
};

/* Reads --geolocation. False for NULL and "none", and with an error for what is no position. */
bool conditions_read_position(const char *text, struct position *position, struct error *err);

/* Checks what the option rows cannot, and needs no browser for. */
bool conditions_check(const struct page_options *options, struct error *err);

/* Copies the options that `changes`, of condition_option_group, was given. Strings are borrowed. */
void conditions_merge(struct page_options *options, const struct option_values *changes);

/* Copies all conditions. Strings are borrowed. */
void conditions_copy(struct page_options *options, const struct page_options *from);

/* An object with the viewport and each condition that is not the default, as in
 * {"device":"phone","viewport":"390x844","cpuThrottle":4}. Of --header it has only the names. */
cJSON *conditions_value(const struct page_options *options);

/* Sets those options of `page`, of page_option_group, that were not given, from what
 * conditions_value gave. A stranger may have written that, so it leaves out whatever would reach
 * past the page, such as the clipboard and the camera, and any value that is not valid. */
void conditions_restore(struct option_values *page, const cJSON *conditions);
