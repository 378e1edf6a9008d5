/* A page that stays open for any number of uses, from any threads: what "tabcap open" and the
 * library's page both are. Its owner calls new, start, close and free, in that order. */
#pragma once

#include "capture/run/run.h"

struct session;

/* `read` gets the lines that belong to no run, on a thread of the session's. All arguments outlive
 * the session. */
struct session *session_new(const struct page_options *options, const struct shared_options *shared,
                            line_reader *read, void *read_context);

/* Before session_start: has the session keep its last seconds, as `given` says. Its rows have the
 * names of run options. */
void session_keep_last(struct session *session, const struct option_values *given);

/* Opens and loads the page. Uses that came early go on, or fail as this does. */
bool session_start(struct session *session, const struct cancel *cancel, struct error *err);

/* Fails once the browser or the app's server is gone. A crashed renderer is not the end. */
bool session_check(struct session *session, struct error *err);

/* Fails once session_check has found that the recording cannot be written, as on a full disk. */
bool session_check_recording(struct session *session, struct error *err);

/* Interrupts the uses and waits for them, finishes the session's own captures, and closes the
 * page. A failure that `result` holds already is what the uses are told. */
bool session_close(struct session *session, struct run_result *result);

/* Waits until the last line is read. Accepts NULL. */
void session_free(struct session *session);

/* Sets the members `state`, `url`, `runs` and `recording`. Any thread. */
void session_describe(struct session *session, cJSON **object);

/* A line_reader that adds to the lines that belong to no run. */
void session_pass_on(void *session, enum line_kind kind, const char *text);

/* For how long there has been no use. */
int64_t session_idle_us(struct session *session);

/* One use of the page, on one thread. */
struct page_use {
    struct session *session;
    struct page *page;
    struct wait wait; /* the caller's, which closing the session cancels too */
    struct cancel cancel;
};

/* Waits until the page has loaded. `use` stays in place until it has left. */
bool session_enter(struct session *session, struct page_use *use, struct wait wait,
                   struct error *err);

/* If closing the session interrupted the use, `err` comes to say so. */
void session_leave(struct page_use *use, struct error *err);

/* Runs with the use's token, and what is left of its time. */
bool session_run(struct page_use *use, const struct run_request *request,
                 struct run_result *result);

/* Starts captures that outlast the use, a video at `path` among them. Empties both sets of
 * values. */
bool session_record_start_take(struct page_use *use, const char *path, struct option_values *run,
                               struct option_values *shared, struct error *err);

/* Finishes those captures, and hands their notes to `read`. */
bool session_record_stop(struct page_use *use, line_reader *read, void *read_context,
                         struct run_result *result);

/* Saves what session_keep_last has kept as a bundle, while the page goes on. The rows of `given`
 * have the names of run options. */
bool session_save_evidence(struct page_use *use, const char *path,
                           const struct option_values *given, const struct shared_options *shared,
                           line_reader *read, void *read_context, struct run_result *result);
