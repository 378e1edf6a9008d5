/* The caller's side of a session command, for those that need more than session_forward. */
#pragma once

#include "cli/session_call.h"
#include "cli/session_socket.h"

struct session_question {
    const struct invocation *call; /* its --timeout, if it has one, counts from now */
    const char *session;           /* NULL for the only one that is open here */
    const char *members;           /* more of the request, each with a comma in front; or NULL */
    line_reader *read;             /* NULL prints the lines */
    void *read_context;
};

/* Sends the request, once, and waits for its result. The first signal cancels it. */
bool session_ask(const struct session_question *question, struct run_result *result);

/* Prints a result, as text or under --json as one object, frees it, and fails as it did. */
bool session_print(const struct invocation *call, struct run_result *result, struct error *err);

/* Returns an array that describes the sessions of this working directory, or of all. */
cJSON *session_survey(const struct session_folder *folder, bool all);
