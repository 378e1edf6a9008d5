/* A run: a script, a duration or both, with the captures around them. */
#pragma once

#include "capture/app/script.h"
#include "capture/options.h"
#include "capture/page/log_queue.h"
#include "util/json_value.h"
#include "util/progress.h"

struct page;

/* All of it outlives the run. */
struct run_request {
    const struct run_options *options;
    const struct shared_options *shared;
    const struct user_script *script; /* may be NULL */
    struct progress progress;         /* reported on another thread; its token interrupts the run */
    line_reader *read;                /* called on the caller's thread */
    void *read_context;
    struct replay_verdict *verdict; /* NULL, unless the script is the steps of a bundle */
};

/* Start it as {0}. */
struct run_result {
    struct error error;
    char *thrown;         /* the script's error and stack in full, if it threw */
    cJSON *artifacts;     /* an object with a member for each file that was saved, or NULL */
    struct buffer report; /* a verdict for people, such as that on leaks */
    cJSON *members;       /* the same for programs: an object, or NULL */
};

/* Opens a page, runs, and closes it. All that the page logs is the run's. */
bool run_once(const struct page_options *options, const struct run_request *request,
              struct run_result *result);

/* Runs in an open page, perhaps beside other runs. */
bool run_in_page(struct page *page, const struct run_request *request, struct run_result *result);

/* The whole text of the result's error. */
const char *run_result_message(const struct run_result *result);

/* Appends the result as the one JSON object that --json, the library and the Node API give. `logs`
 * is a JSON array, or NULL for a result that has no such member. */
void run_result_write(struct buffer *out, const struct run_result *result, const char *logs);

void run_result_free(struct run_result *result);
