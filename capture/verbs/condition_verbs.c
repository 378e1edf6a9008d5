/* emulate. */
#include "capture/condition_rows.h"
#include "capture/page/condition_options.h"
#include "capture/page/conditions.h"
#include "capture/page/extra_headers.h"
#include "capture/verbs/verb.h"

#define PAINT_US (2 * SECOND_US)

struct emulate_options {
    struct page_options conditions; /* first, as the rows have its offsets */
    bool reset;
};

static const struct option_group emulate_options = {
    .title = "Conditions",
    .size = sizeof(struct emulate_options),
    .rows =
        (const struct option[]){
            CONDITION_ROWS,
            {"reset", OPTION_FLAG, offsetof(struct emulate_options, reset),
             .help = "first go back to the conditions that the page was opened with"},
            {0},
        },
};

/* "device phone, viewport 390x844, touch true". */
static void describe(struct buffer *text, const cJSON *conditions)
{
    const cJSON *each;
    cJSON_ArrayForEach (each, conditions) {
        buffer_printf(text, "%s%s ", text->size ? ", " : "", each->string);
        if (cJSON_IsString(each))
            buffer_puts(text, each->valuestring);
        else
            json_write_tree(text, each);
    }
    buffer_putc(text, '\n');
}

static bool run_emulate(struct verb_call *call, struct error *err)
{
    struct page *page = call->page;
    const struct emulate_options *options = call->options;
    if (call->given->given &&
        !conditions_change(page_conditions(page), call->given, options->reset, call->wait, err))
        return false;
    struct page_options now = conditions_current(page_conditions(page));
    struct secrets secrets = {0};
    extra_headers_learn(&now.headers, &secrets);
    secret_memory_exchange(page_secrets(page), &secrets);
    secrets_free(&secrets);
    extra_headers_set(page_headers(page), &now.headers);
    /* Media queries and the resize event catch up with the next frame. */
    if (call->given->given)
        page_await_paint(page, PAINT_US);
    describe(&call->text, json_set_take(&call->result, "conditions", conditions_value(&now)));
    return interceptor_await(page_interceptor(page), call->wait, err);
}

const struct verb condition_verbs[] = {
    {"emulate", "", "change the device, the speed or the user's settings, or show them",
     &emulate_options, run_emulate},
    {0},
};
