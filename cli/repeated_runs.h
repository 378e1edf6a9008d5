/* --repeat: a run made several times, each in a browser of its own, with numbered files. */
#pragma once

#include "capture/run/run.h"

/* Fills an int, which is 0 without the option. */
extern const struct option_group repeat_options;

/* Like run_once, with each capture's path taken as a folder. Stops at the first run that fails.
 * The result's artifacts are those folders, and its member `runs` lists each run's files. */
bool run_repeatedly(int count, const struct page_options *page, const struct run_request *request,
                    struct run_result *result);
