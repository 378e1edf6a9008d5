#include "cli/budget.h"

#include <math.h>
#include <string.h>

#include "cli/print.h"
#include "util/json_write.h"

const struct option_group budget_options = {
    .title = "Budgets",
    .size = sizeof(struct string_list),
    .rows =
        (const struct option[]){
            {"budget", OPTION_LIST, 0, "NAME=LIMIT",
             .help = "exit with 1 if this figure of the JSON is over the limit; repeatable"},
            {0},
        },
};

/* NaN unless the budget is a name, "=" and a number. */
static double limit_of(const char *budget)
{
    const char *equals = strchr(budget, '=');
    if (!equals || equals == budget)
        return NAN;
    char *end;
    double limit = strtod(equals + 1, &end);
    return end > equals + 1 && !*end && isfinite(limit) ? limit : NAN;
}

bool budget_validate(const struct invocation *call, struct error *err)
{
    const struct string_list *budgets = invocation_options(call, &budget_options);
    for (size_t i = 0; i < budgets->count; i++) {
        if (isnan(limit_of(budgets->items[i])))
            return error_set(
                err, ERROR_USAGE,
                "--budget must be a name and a number, as in durationMs=2500, not \"%s\"",
                budgets->items[i]);
    }
    return true;
}

static bool refuse_name(const cJSON *summary, const char *name, struct error *err)
{
    struct buffer names = {0};
    const cJSON *member;
    cJSON_ArrayForEach (member, summary) {
        bool absent_time = cJSON_IsNull(member) && strstr(member->string, "Ms");
        if ((cJSON_IsNumber(member) && member != summary->child) || absent_time)
            buffer_printf(&names, "%s%s", names.size ? ", " : "", member->string);
    }
    error_set(err, ERROR_USAGE, "--budget: there is no figure \"%s\"; choose from %s", name,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

/* Appends the verdict to `json`, and if it is bad the reason to `broken`. */
static bool judge(const cJSON *summary, const char *budget, struct buffer *json,
                  struct buffer *broken, struct error *err)
{
    char *name = xstrndup(budget, strcspn(budget, "="));
    const cJSON *figure = json_get(summary, name);
    bool known = cJSON_IsNumber(figure) || cJSON_IsNull(figure) || refuse_name(summary, name, err);
    double value = json_number(summary, name, NAN), limit = limit_of(budget);
    json_write_separator(json);
    json_write(json, "{name:%s,limit:%f,value:%f,ok:%i}", name, limit, value, value <= limit);
    const char *separator = broken->size ? "; " : "";
    /* Otherwise a capture that stopped measuring a figure would pass for ever. */
    if (isnan(value))
        buffer_printf(broken, "%s%s has a budget, but the file does not measure it", separator,
                      name);
    else if (value > limit)
        buffer_printf(broken, "%s%s is %.10g, over its budget of %.10g", separator, name, value,
                      limit);
    free(name);
    return known;
}

bool budget_finish(const struct invocation *call, struct buffer *json, struct error *err)
{
    const struct string_list *budgets = invocation_options(call, &budget_options);
    const struct report *report = invocation_options(call, &report_options);
    struct buffer broken = {0};
    bool ok = true;
    if (budgets->count) {
        char *whole = xasprintf("%s}", json->data);
        cJSON *summary = json_parse(whole, strlen(whole));
        json_write(json, ",budgets:[");
        for (size_t i = 0; ok && i < budgets->count; i++)
            ok = judge(summary, budgets->items[i], json, &broken, err);
        json_write(json, "]");
        cJSON_Delete(summary);
        free(whole);
    }
    json_write(json, "}");
    if (ok && report->json)
        print_json(json);
    if (ok && broken.size)
        ok = error_set(err, ERROR_CHECK, "%s", broken.data);
    buffer_free(&broken);
    buffer_free(json);
    return ok;
}
