/* What the files behind tabcap.h share. */
#pragma once

#include "capture/options.h"
#include "capture/page/log_queue.h"
#include "capture/tabcap.h"
#include "util/wait.h"

struct library_log {
    tabcap_log_callback *callback;
    void *context;
};

/* A call's own copy of its options. */
struct library_call {
    struct option_values own; /* of the page or of a run */
    struct option_values shared;
    struct library_log log;
    const struct cancel *cancel;
};

/* Fails if an option is of neither `group` nor the shared one. Free the call either way. */
bool library_call_init(struct library_call *call, const struct option_group *group,
                       const tabcap_options *options, struct error *err);
void library_call_free(struct library_call *call);

/* The token of `options`; both may be NULL. */
const struct cancel *library_cancel(const tabcap_options *options);

/* A line_reader for a struct library_log. */
void library_log_line(void *log, enum line_kind kind, const char *text);

/* Hands `err` to the caller, and returns whether all went well. */
bool library_report(const struct error *err, tabcap_error *error);
