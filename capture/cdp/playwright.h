/* A Playwright server has a protocol of its own. A Node process with the project's playwright-core
 * speaks it for us, and looks like a browser on a pipe. */
#pragma once

#include "capture/options.h"
#include "util/process.h"

/* Starts that process for --browser-ws-endpoint, with the pipe's end `channel_fd`. Its program goes
 * into `folder`. */
bool playwright_start(struct process *process, const struct page_options *options,
                      const char *folder, const char *log_path, int channel_fd, struct error *err);
