/* A session command is one row and one handler:
 *
 *     static bool serve_title(struct session_call *call, struct error *err)
 *     {
 *         ... use call->use.page, within call->use.wait ...
 *         buffer_printf(&call->result->report, "%s\n", title);
 *         json_set(&call->result->members, "title:%s", title);
 *         return true;
 *     }
 *
 *     {"title", "", 0, 0, "print the page's title", session_forward,
 *      {&session_options, &timeout_options, &json_options}, serve_title},
 *
 * The handler runs in the session's owner, on a thread of its own, once the page has loaded. Its
 * working directory is the caller's; its environment and its standard streams are not. */
#pragma once

#include "capture/run/session.h"
#include "cli/command.h"

/* --session NAME, which fills a char *. */
extern const struct option_group session_options;

/* --timeout SECONDS, for commands that have no option of that name among their own. */
extern const struct option_group timeout_options;

struct session_call {
    struct invocation invocation; /* the caller's operands and options, checked again */
    const cJSON *request;         /* with any members that the client added */
    struct page_use use;          /* its wait ends with --timeout, the client or the session */
    const char *holder;           /* for leases, which are released afterwards */
    line_reader *say;             /* has the client print a line now, also after a failure */
    void *say_context;
    struct run_result *result; /* `report` is the text to print, `members` the same for --json */
};

/* A row's `run`: has the session serve the command, and prints the result. */
bool session_forward(const struct invocation *call, struct error *err);
