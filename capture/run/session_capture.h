/* Captures that belong to no run, and last until they are ended: a session's HAR, or a video that
 * spans many runs. One thread at a time. */
#pragma once

#include "capture/run/run.h"

struct session_capture;

/* `name` is for leases, and is copied. The options outlive the result. With `keeper`, a capture
 * that has --keep-last, it saves what that one has kept. */
struct session_capture *session_capture_open(const char *name, const struct run_options *run,
                                             const struct shared_options *shared,
                                             const struct session_capture *keeper,
                                             struct error *err);

/* As captures_start. */
bool session_capture_start(struct session_capture *capture, struct page *page, bool loading,
                           struct wait wait, struct error *err);

/* From start to stop, on any thread: fails once a file or the page has. */
bool session_capture_check(const struct session_capture *capture, struct error *err);

/* The last use of the page. This and the next two accept NULL. */
void session_capture_stop(struct session_capture *capture);

/* Finishes the files, adds them to the result's artifacts, and hands the notes to `read`. */
void session_capture_finish(struct session_capture *capture, line_reader *read, void *read_context,
                            struct run_result *result);

void session_capture_free(struct session_capture *capture);
