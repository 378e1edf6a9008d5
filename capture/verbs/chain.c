/* Several verbs in one round trip. All steps are checked before the first one runs. */
#include <string.h>

#include "capture/verbs/changes.h"
#include "capture/verbs/verbs.h"
#include "util/text.h"

static const struct option_group chain_options = {
    .title = "Chain",
    .size = sizeof(int64_t),
    .rows = (const struct option[]){{"timeout", OPTION_SECONDS, 0, "SECONDS",
                                     "the most that all the steps together may take", "600"},
                                    {0}},
};

static void append_indented(struct buffer *out, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        buffer_printf(out, "  %.*s\n", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

/* The step after the last has no verb. */
static bool run_step(struct verb_call *chain, struct verb_step *step, size_t number,
                     struct error *err)
{
    struct verb_call call = {
        chain->page,       .wait = chain->wait,
        .tab = chain->tab, .holder = chain->holder,
        .is_step = true,   .hurried = verb_may_hurry(step->verb, step[1].verb)};
    bool ok = verb_step_run(step, &call, err);
    if (text_equals(step->verb->name, "select-window"))
        chain->tab = (struct target){0};
    buffer_printf(&chain->text, "%zu. %s%s\n", number, step->verb->name, ok ? "" : " failed");
    append_indented(&chain->text, buffer_text(&call.text));
    cJSON *outcome = json_make("{type:%s,ok:%i}", step->verb->name, ok);
    json_merge_take(&outcome, call.result);
    cJSON_AddItemToArray(cJSON_GetObjectItem(chain->result, "steps"), outcome);
    buffer_free(&call.text);
    return ok;
}

static bool run_steps(struct verb_call *call, const cJSON *list, struct error *err)
{
    size_t count = cJSON_GetArraySize(list);
    struct verb_step *steps = xalloc((count + 1) * sizeof *steps);
    bool ok = true;
    size_t at = 0;
    for (const cJSON *item = list->child; ok && item; item = item->next)
        ok = verb_step_read(&steps[at++], item, err);
    if (ok) {
        json_set(&call->result, "steps:[]");
        for (at = 0; ok && at < count; at++)
            ok = run_step(call, &steps[at], at + 1, err);
        changes_list_recent(call->page, &call->text, &call->result);
    }
    if (!ok)
        error_context(err, "step %zu of %zu", at, count);
    for (size_t i = 0; i < count; i++)
        verb_step_free(&steps[i]);
    free(steps);
    return ok;
}

static bool run_chain(struct verb_call *call, struct error *err)
{
    call->wait = wait_within(call->wait, *(const int64_t *)call->options);
    char *text = xstrdup(call->operands.items[0]);
    cJSON *list = json_parse(text, strlen(text));
    bool ok = false;
    if (cJSON_IsArray(list))
        ok = run_steps(call, list, err);
    else if (!json_check_syntax(text, strlen(text), err))
        error_prefix(err, "cannot read the steps");
    else
        error_record(err, ERROR_USAGE, 0,
                     "the steps must be a JSON array, such as "
                     "[{\"type\": \"click\", \"text\": \"Save\"}]");
    cJSON_Delete(list);
    free(text);
    return ok;
}

const struct verb chain_verbs[] = {
    {"chain", "STEPS", "run a JSON list of steps (or a file, or -), up to the first failure",
     &chain_options, run_chain},
    {0},
};
