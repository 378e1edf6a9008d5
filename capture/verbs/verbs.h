/* All the verbs, and the one way in which commands, chains and scripts run them. Any thread. */
#pragma once

#include "capture/verbs/verb.h"

/* The time that a verb has without a --timeout, and what it gets beyond a timeout of its own. */
#define VERB_USUAL_US (30 * SECOND_US)
#define VERB_GRACE_US (10 * SECOND_US)

/* --tab, and --sel for the verbs that have a --selector. */
extern const struct option_group verb_common_options;

/* Returns the verb after `previous`, starting from NULL, and NULL after the last. */
const struct verb *verb_next(const struct verb *previous);

/* The verb's own option of that name, or NULL. */
const struct option *verb_option(const struct verb *verb, const char *name);

struct operand_count {
    int min;
    int max;
};

struct operand_count verb_operand_count(const struct verb *verb);

/* Fills `call->options` from `own`, which is NULL for a verb without options, and runs the verb. */
bool verb_run(const struct verb *verb, struct option_values *own,
              const struct option_values *common, struct verb_call *call, struct error *err);

/* A verb with its arguments, as chains and scripts give them. Start one as {0}. */
struct verb_step {
    const struct verb *verb;
    struct option_values own;
    struct option_values common;
    int64_t limit_us;
    struct string_list operands;
};

/* Checks {"type": VERB, OPTION: value...}. Names may be in camel case. An operand is a member named
 * as in the verb's help, in lower case, or an item of `operands`. Free `step` also on failure. */
bool verb_step_read(struct verb_step *step, const cJSON *json, struct error *err);

/* `call` brings the page, the wait and the holder, and takes the result. */
bool verb_step_run(struct verb_step *step, struct verb_call *call, struct error *err);
void verb_step_free(struct verb_step *step);

bool verb_is_action(const struct verb *verb);

/* Whether the page need not settle after `verb`, when `next`, which may be NULL, follows it. */
bool verb_may_hurry(const struct verb *verb, const struct verb *next);
