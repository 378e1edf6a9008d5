/* tabcap replay: opens the page of a bundle with its requests answered from there, repeats its
 * steps, and says whether its bug came again. Of a bundle it takes only what stays in the page. */
#pragma once

#include "capture/run/run.h"

/* `page` holds the user's options, of page_option_group, to which the recorded conditions are
 * added. `request` has no script. Without `has_timeout`, the recorded pauses do not count towards
 * its timeout.
 *
 * Fails with ERROR_CHECK if the bug came again, and ERROR_BROWSER if the replay lost its way. */
bool replay_bundle(const char *path, struct option_values *page, const struct run_request *request,
                   bool has_timeout, struct run_result *result);
