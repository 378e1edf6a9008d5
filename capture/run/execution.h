/* One execution of a script in a page, as a module of its own. One thread at a time. */
#pragma once

#include "capture/page/page.h"

struct captures;
struct flow;

/* Fill in the first seven; they outlive the execution. */
struct execution {
    struct page *page;
    const struct user_script *script;
    const char *holder;              /* the run's name for leases */
    struct log_queue *log_queue;     /* takes the script's logs */
    const struct captures *captures; /* the run's, whose failure ends the script */
    bool shares_page;                /* with a person, or with runs that come after it */
    const struct flow *flow;         /* the script as steps, if it is a flow */

    char id[16];
    struct target window;
    char *compiled_path;
    char *syntax_place;               /* stands for the stack that a syntax error lacks */
    char *thrown;                     /* what the script threw, with its stack mapped */
    bool navigated;                   /* the document went away under it */
    VECTOR(struct execution) scripts; /* of a flow's "run" steps */
    struct execution *latest_script;
    size_t failed_step; /* its number, or 0 */
};

/* Has the app compile the script. Doing so before the page loads lets Vite find the script's
 * dependencies in time; otherwise execution_run does it. */
bool execution_prepare(struct execution *execution, struct wait wait, struct error *err);

/* Runs the script to its end, once. A throw is an ERROR_SCRIPT. */
bool execution_run(struct execution *execution, struct wait wait, struct error *err);

/* After a timeout or an interruption: stops a loop that keeps the page busy, and says whether it
 * did. In a shared page that is only ever a loop of this script. */
bool execution_interrupt(const struct execution *execution);

/* Before the page closes. */
void execution_free(struct execution *execution);
