#include "cli/budget.h"

#include <math.h>
#include <string.h>

#include "cli/print.h"
#include "util/json_write.h"

#define NO_SUCH_FIGURE "--budget: there is no figure \"%s\"; choose from %s"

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
    error_set(err, ERROR_USAGE, NO_SUCH_FIGURE, name, buffer_text(&names));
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

/* Ends the JSON, prints it if that was asked for, and frees both buffers. */
static bool conclude(const struct invocation *call, bool ok, struct buffer *json,
                     struct buffer *broken, struct error *err)
{
    const struct report *report = invocation_options(call, &report_options);
    json_write(json, "}");
    if (ok && report->json)
        print_json(json);
    if (ok && broken->size)
        ok = error_set(err, ERROR_CHECK, "%s", broken->data);
    buffer_free(broken);
    buffer_free(json);
    return ok;
}

bool budget_finish(const struct invocation *call, struct buffer *json, struct error *err)
{
    const struct string_list *budgets = invocation_options(call, &budget_options);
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
    return conclude(call, ok, json, &broken, err);
}

/* Diffs */

const struct option_group change_budget_options = {
    .title = "Budgets",
    .size = sizeof(struct string_list),
    .rows =
        (const struct option[]){
            {"budget", OPTION_LIST, 0, "NAME=+N%",
             .help = "exit with 1 if this figure is worse beyond noise, and by more than N% or +N; "
                     "repeatable"},
            {0},
        },
};

struct change_limit {
    double amount; /* NaN for a budget of the wrong form */
    bool is_percent;
    bool is_change; /* otherwise it limits the figure itself, as in a summary */
};

static struct change_limit change_limit_of(const char *budget)
{
    bool is_percent = text_ends_with(budget, "%");
    char *bare = xstrndup(budget, strlen(budget) - is_percent);
    struct change_limit limit = {fabs(limit_of(bare)), is_percent,
                                 is_percent || strstr(bare, "=+") || strstr(bare, "=-")};
    free(bare);
    return limit;
}

bool budget_validate_changes(const struct invocation *call, struct error *err)
{
    const struct string_list *budgets = invocation_options(call, &change_budget_options);
    for (size_t i = 0; i < budgets->count; i++) {
        if (isnan(change_limit_of(budgets->items[i]).amount))
            return error_set(
                err, ERROR_USAGE,
                "--budget must be a name and a limit, as in inpMs=+10%% or inpMs=+50, not \"%s\"",
                budgets->items[i]);
    }
    return true;
}

bool budget_names(const struct invocation *call, const char *figure_name)
{
    const struct string_list *budgets = invocation_options(call, &change_budget_options);
    for (size_t i = 0; i < budgets->count; i++) {
        if (text_starts_with(budgets->items[i], figure_name) &&
            budgets->items[i][strlen(figure_name)] == '=')
            return true;
    }
    return false;
}

static bool refuse_figure(const struct figures *figures, const char *name, struct error *err)
{
    struct buffer names = {0};
    for (const struct figure *figure = figures->all; figure->name; figure++)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", figure->name);
    error_set(err, ERROR_USAGE, NO_SUCH_FIGURE, name, buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool judge_change(const char *budget, struct figure figure,
                         const struct comparison *comparison, struct buffer *json,
                         struct buffer *broken, struct error *err)
{
    struct change_limit limit = change_limit_of(budget);
    if (limit.is_change &&
        least_p_value(comparison->before.count, comparison->after.count) > FALSE_ALARM_RATE)
        return error_set(err, ERROR_USAGE,
                         "--budget %s cannot tell noise from change in %zu and %zu runs: it needs "
                         "4 a side, and --repeat 9 is better",
                         budget, comparison->before.count, comparison->after.count);
    double before = comparison->before_median;
    double after = limit.is_change ? comparison->after_median : comparison->measured_after_median;
    double allowed = limit.is_percent ? fabs(before) * limit.amount / 100 : limit.amount;
    const char *verdict = figure_verdict(figure, comparison->change);
    bool measured = limit.is_change ? verdict != NULL : !isnan(after);
    bool over = limit.is_change ? text_equals(verdict, "worse") && fabs(after - before) > allowed
                                : after > allowed;
    double bound = !limit.is_change        ? allowed
                   : figure.more_is_better ? before - allowed
                                           : before + allowed;
    json_write_separator(json);
    json_write(json, "{name:%s,limit:%f,value:%f,ok:%i}", figure.name,
               figure_rounded(figure.name, bound), figure_rounded(figure.name, after),
               measured && !over);
    const char *separator = broken->size ? "; " : "";
    if (!measured)
        buffer_printf(broken, "%s%s has a budget, but too few of the runs measure it", separator,
                      figure.name);
    else if (over)
        buffer_printf(broken, "%s%s went from %.6g to %.6g, over its budget of %s", separator,
                      figure.name, before, after, strchr(budget, '=') + 1);
    return true;
}

bool budget_finish_changes(const struct invocation *call, const struct figures *figures,
                           const struct comparison *comparisons, struct buffer *json,
                           struct error *err)
{
    const struct string_list *budgets = invocation_options(call, &change_budget_options);
    struct buffer broken = {0};
    bool ok = true;
    if (budgets->count) {
        json_write(json, ",budgets:[");
        for (size_t i = 0; ok && i < budgets->count; i++) {
            char *name = xstrndup(budgets->items[i], strcspn(budgets->items[i], "="));
            size_t index = figures_find(figures, name);
            ok = figures->all[index].name ? judge_change(budgets->items[i], figures->all[index],
                                                         &comparisons[index], json, &broken, err)
                                          : refuse_figure(figures, name, err);
            free(name);
        }
        json_write(json, "]");
    }
    return conclude(call, ok, json, &broken, err);
}
