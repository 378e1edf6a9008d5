/* What a bundle says about how to replay it, unpacked into a private folder. Start one as {0}. One
 * thread at a time. */
#pragma once

#include "capture/run/replay_verdict.h"
#include "util/tempdir.h"

struct replay_plan {
    struct tempdir folder;
    char *har_path;
    char *storage;             /* the text of storage.json, which is JSON; or NULL */
    cJSON *conditions;         /* as conditions_restore takes them */
    cJSON *steps;              /* checked; the first is a "goto" */
    struct string_list visits; /* the URLs that the window went to, in their order */
    struct replay_verdict *verdict;
};

/* Free the plan also after a failure. */
bool replay_plan_read(struct replay_plan *plan, const char *bundle_path, struct error *err);

void replay_plan_free(struct replay_plan *plan);
