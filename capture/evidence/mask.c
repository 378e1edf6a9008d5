#include "capture/evidence/mask.h"

#include "util/embed.h"
#include "util/json_write.h"
#include "util/string_list.h"
#include "util/text.h"

EMBED(mask_source, "capture/evidence/mask.js");

#define PAINT_US SECOND_US

static bool check_selector(const struct cdp_session *window, const char *selector, struct wait wait,
                           struct error *err)
{
    struct buffer call = {0};
    buffer_puts(&call, "void document.querySelector(");
    json_write(&call, "%s", selector);
    buffer_puts(&call, ")");
    cJSON *result;
    bool ok =
        cdp_call(window, wait, &result, err, "Runtime.evaluate", "{expression:%s}", call.data);
    if (json_get(result, "exceptionDetails"))
        ok = error_set(err, ERROR_USAGE, "--mask takes a CSS selector, not \"%s\"", selector);
    cJSON_Delete(result);
    buffer_free(&call);
    return ok;
}

void mask_await_paint(const struct page *page)
{
    struct wait wait = wait_for(PAINT_US);
    size_t count;
    struct target *targets = targets_list(page_targets(page), &count);
    for (size_t i = 0; i < count; i++) {
        if (text_equals(targets[i].type, "iframe"))
            window_await_paint(targets[i].session, wait.deadline_us - clock_now_us());
    }
    free(targets);
    page_await_paint(page, PAINT_US);
    page_await_paint(page, PAINT_US);
}

struct injection *mask_start(struct page *page, const struct string_list *selectors,
                             struct wait wait, struct error *err)
{
    struct cdp_session window = page_session(page);
    for (size_t i = 0; i < selectors->count; i++) {
        if (!check_selector(&window, selectors->items[i], wait, err))
            return NULL;
    }
    struct buffer settings = {0};
    string_list_write(&settings, selectors);
    struct injection *injection = injection_new("tabcap.mask", mask_source, settings.data);
    buffer_free(&settings);
    injection_start(injection, page);
    return injection;
}
