/* Flows, DevTools' recordings, and the steps and timeline rows of a stranger's bundle. They are
 * checked, and never run. */
#include "tests/fuzz/fuzz.h"

#include "capture/run/flow.h"
#include "capture/run/replay_steps.h"

static void check_flow(char *text)
{
    struct option_values values;
    option_values_init(&values, &page_option_group);
    struct page_options to_open = *(struct page_options *)values.fields;
    struct user_script script = {.code = text, .name = "flow.json", .folder = "/nowhere"};
    struct flow flow = {0};
    struct error err = {0};
    flow_is_one(&script);
    fuzz_outcome(flow_read(&flow, &script, values.fields, &to_open, &err), &err);
    flow_free(&flow);
    option_values_free(&values);
}

static void check_bundle_steps(const cJSON *list)
{
    struct error err = {0};
    if (fuzz_outcome(replay_steps_check(list, &err), &err))
        replay_steps_seconds(list);
    cJSON *steps = cJSON_CreateArray();
    double last_ms = 0;
    const cJSON *row;
    cJSON_ArrayForEach (row, list)
        replay_steps_add_row(steps, row, &last_ms);
    replay_steps_check(steps, NULL);
    cJSON_Delete(steps);
}

void fuzz_one(char *text, size_t size)
{
    cJSON *list = json_parse(text, size);
    if (cJSON_IsArray(list))
        check_bundle_steps(list);
    cJSON_Delete(list);
    check_flow(text);
}
