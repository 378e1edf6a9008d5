/* Globs for URLs. Any thread.
 *
 * `*` stands for any text without a slash, `**` for any text, and {a,b} for one of those; all else,
 * `?` too, is itself. A glob that starts with a slash is for the path on any origin, and another
 * one without "://" may begin after any slash. A URL fits with its query or without it. */
#pragma once

#include "util/string_list.h"

/* Start one as {0}. */
struct url_glob {
    struct string_list alternatives; /* without braces */
};

/* Fails with ERROR_USAGE. Free `glob` also then. */
bool url_glob_parse(struct url_glob *glob, const char *text, struct error *err);

/* Takes time in proportion to the product of the two lengths. */
bool url_glob_test(const struct url_glob *glob, const char *url);

void url_glob_free(struct url_glob *glob);
