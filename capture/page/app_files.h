/* Tells an app's own files from its API calls, where a HAR is to answer only the latter. */
#pragma once

#include "capture/page/interceptor.h"

/* For a request to the app's origin. `root` is the app's folder, absolute and with no links, or
 * NULL if only its server knows its files. */
bool app_files_include(const char *root, const struct paused_request *request);
