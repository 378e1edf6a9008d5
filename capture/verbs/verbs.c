#include "capture/verbs/verbs.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "capture/verbs/windows.h"
#include "util/text.h"

static const struct verb *const tables[] = {
    reader_verbs, action_verbs, waiting_verbs, raw_input_verbs, mark_verbs,     clipboard_verbs,
    chain_verbs,  window_verbs, dialog_verbs,  route_verbs,     condition_verbs};

struct common {
    char *tab;
    char *sel;
};

const struct option_group verb_common_options = {
    .title = "Session",
    .size = sizeof(struct common),
    .rows =
        (const struct option[]){
            {"tab", OPTION_TEXT, offsetof(struct common, tab), "ID",
             "work in this window, by its index or id, and leave the selection"},
            {"sel", OPTION_TEXT, offsetof(struct common, sel), "CSS", "the same as --selector"},
            {0},
        },
};

static const struct option_group limit_options = {
    .size = sizeof(int64_t),
    .rows = (const struct option[]){{"timeout", OPTION_SECONDS}, {0}},
};

const struct verb *verb_next(const struct verb *previous)
{
    bool passed = !previous;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct verb *verb = tables[i]; verb->name; verb++) {
            if (passed)
                return verb;
            passed = verb == previous;
        }
    }
    return NULL;
}

const struct option *verb_option(const struct verb *verb, const char *name)
{
    return verb->options ? option_find(verb->options, name) : NULL;
}

struct operand_count verb_operand_count(const struct verb *verb)
{
    struct operand_count count = {0};
    for (const char *word = verb->operands; *word; word += strspn(word, " ")) {
        count.min += *word != '[';
        count.max++;
        word += strcspn(word, " ");
    }
    if (strstr(verb->operands, "..."))
        count.max = INT_MAX;
    return count;
}

bool verb_run(const struct verb *verb, struct option_values *own,
              const struct option_values *common, struct verb_call *call, struct error *err)
{
    const struct common *given = common->fields;
    const struct option *selector = verb_option(verb, "selector");
    if (given->sel && selector && !option_set(own, selector, given->sel, "--sel", err))
        return false;
    call->options = own ? own->fields : NULL;
    call->given = own;
    page_clock_enter(page_clock(call->page), call->wait);
    bool ok = (!given->tab || windows_find(call->page, given->tab, call->wait, &call->tab, err)) &&
              verb->run(call, err);
    page_clock_leave(page_clock(call->page));
    return ok;
}

struct target verb_window(const struct verb_call *call)
{
    return *call->tab.id ? call->tab : targets_window(page_targets(call->page));
}

/* Steps */

/* "fullPage" becomes "full-page". The caller frees it. */
static char *with_dashes(const char *name)
{
    struct buffer out = {0};
    for (; *name; name++) {
        if (isupper((unsigned char)*name))
            buffer_putc(&out, '-');
        buffer_putc(&out, (char)tolower((unsigned char)*name));
    }
    return buffer_release(&out);
}

static const struct verb *find_verb(const char *type, struct error *err)
{
    char *name = with_dashes(type);
    struct buffer all = {0};
    const struct verb *verb = verb_next(NULL);
    for (; verb && !text_equals(verb->name, name); verb = verb_next(verb))
        buffer_printf(&all, "%s%s", all.size ? ", " : "", verb->name);
    if (!verb)
        error_set(err, ERROR_USAGE, "the type must be one of %s, not \"%s\"", all.data, type);
    buffer_free(&all);
    free(name);
    return verb;
}

/* "file" and "files" both name the operand "FILE...". */
static bool names_operand(const struct verb *verb, const char *name)
{
    const char *word = verb->operands + strspn(verb->operands, "[");
    size_t length = strcspn(word, " .]");
    return text_equals(name, "operands") || (length && strncasecmp(word, name, length) == 0 &&
                                             (!name[length] || text_equals(name + length, "s")));
}

static bool read_operands(struct verb_step *step, const cJSON *value, struct error *err)
{
    const cJSON *first = cJSON_IsArray(value) ? value->child : value;
    for (const cJSON *item = first; item; item = item == value ? NULL : item->next) {
        if (!cJSON_IsString(item))
            return error_set(err, ERROR_USAGE, "%s must be a string", step->verb->operands);
        VECTOR_PUSH(&step->operands, xstrdup(item->valuestring));
    }
    return true;
}

static bool read_limit(struct verb_step *step, const cJSON *value, struct error *err)
{
    struct option_values limit;
    option_values_init(&limit, &limit_options);
    bool ok = option_set_json(&limit, limit_options.rows, value, "timeout", err);
    step->limit_us = *(const int64_t *)limit.fields;
    option_values_free(&limit);
    return ok;
}

static bool read_member(struct verb_step *step, const char *name, const cJSON *value,
                        struct error *err)
{
    const struct verb *verb = step->verb;
    const struct option *row = verb_option(verb, name);
    if (row)
        return option_set_json(&step->own, row, value, value->string, err);
    row = option_find(&verb_common_options, name);
    if (row && (!text_equals(name, "sel") || verb_option(verb, "selector")))
        return option_set_json(&step->common, row, value, name, err);
    if (text_equals(name, "timeout"))
        return read_limit(step, value, err);
    if (names_operand(verb, name))
        return read_operands(step, value, err);
    return error_set(err, ERROR_USAGE, "%s has no option \"%s\"; see \"tabcap %s --help\"",
                     verb->name, value->string, verb->name);
}

static bool check_operands(const struct verb_step *step, struct error *err)
{
    const struct verb *verb = step->verb;
    struct operand_count count = verb_operand_count(verb);
    if (step->operands.count < (size_t)count.min)
        return error_set(err, ERROR_USAGE, "%s needs %s", verb->name, verb->operands);
    return step->operands.count <= (size_t)count.max ||
           error_set(err, ERROR_USAGE, "%s takes options by name, not \"%s\"", verb->name,
                     step->operands.items[count.max]);
}

bool verb_step_read(struct verb_step *step, const cJSON *json, struct error *err)
{
    const cJSON *type = json_get(json, "type");
    if (!cJSON_IsString(type))
        return error_set(err, ERROR_USAGE, "a step is an object such as {\"type\": \"click\"}");
    step->verb = find_verb(type->valuestring, err);
    if (!step->verb)
        return false;
    step->limit_us = VERB_USUAL_US;
    option_values_init(&step->common, &verb_common_options);
    if (step->verb->options)
        option_values_init(&step->own, step->verb->options);
    bool ok = true;
    for (const cJSON *member = json->child; ok && member; member = member->next) {
        char *name = with_dashes(member->string);
        ok = member == type || read_member(step, name, member, err);
        free(name);
    }
    const struct option *timeout = verb_option(step->verb, "timeout");
    if (timeout) {
        int64_t own_us = *(const int64_t *)((const char *)step->own.fields + timeout->offset);
        step->limit_us = (own_us ? own_us : VERB_USUAL_US) + VERB_GRACE_US;
    }
    return ok && check_operands(step, err);
}

bool verb_step_run(struct verb_step *step, struct verb_call *call, struct error *err)
{
    call->operands.items = (const char *const *)step->operands.items;
    call->operands.count = step->operands.count;
    call->wait = page_clock_within(page_clock(call->page), call->wait, step->limit_us);
    return verb_run(step->verb, step->own.group ? &step->own : NULL, &step->common, call, err);
}

void verb_step_free(struct verb_step *step)
{
    option_values_free(&step->own);
    option_values_free(&step->common);
    string_list_free(&step->operands);
}

bool verb_is_action(const struct verb *verb)
{
    const struct verb *action = action_verbs;
    while (action->name && action != verb)
        action++;
    return action->name;
}

/* Filling a form is not held up field by field, and a step that waits makes settling needless. */
bool verb_may_hurry(const struct verb *verb, const struct verb *next)
{
    return next && (text_starts_with(next->name, "wait") ||
                    (text_equals(verb->name, "fill") && verb_is_action(next)));
}
