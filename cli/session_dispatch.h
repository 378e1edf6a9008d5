/* In a session's owner: turns a request of the session protocol into a call of its command's
 * handler. The socket's server and the Node API's both come through here. Any thread. */
#pragma once

#include "capture/run/session.h"

struct session_caller {
    void *context; /* for the three functions */
    line_reader *say;
    /* May be NULL. They are called before and after the handler, once the page is open. */
    void (*take_over)(void *context, struct page *page);
    void (*hand_back)(void *context, struct page *page);
    struct progress progress;
    const struct cancel *gone;
};

/* Returns when the command has ended. Its outcome, also a failure, is in `result`. */
void session_dispatch(struct session *session, const cJSON *request,
                      const struct session_caller *caller, struct run_result *result);
