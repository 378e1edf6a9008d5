/* Finds a browser on this machine. */
#pragma once

#include "util/error.h"

/* The full path of `wanted`. For NULL, that of a browser on PATH, or else of the newest one that
 * Playwright or Puppeteer has downloaded. The caller frees it. */
char *browser_find_program(const char *wanted, struct error *err);
