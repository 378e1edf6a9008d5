#include "capture/run/replay_steps.h"

#include <math.h>
#include <string.h>

#include "capture/redact/redactor.h"
#include "util/json_value.h"
#include "util/mem.h"
#include "util/text.h"

#define TARGET " role text selector within nth at near or "

/* Lists, so that no command or option that is added later is allowed by default. */
static const struct {
    const char *type;
    const char *members;
} allowed[] = {
    {"click", TARGET "button count modifiers "},
    {"hover", TARGET "modifiers "},
    {"fill", TARGET "value "},
    {"type", TARGET "value delay "},
    {"press", TARGET "key "},
    {"select-option", TARGET "value "},
    {"scroll", TARGET "dx dy to modifiers "},
    {"key-down", " key "},
    {"key-up", " key "},
    {"mouse-move", " at "},
    {"mouse-down", " at button "},
    {"mouse-up", " at button "},
    {"goto", " url "},
    {"reload", ""},
    {"back", ""},
    {"forward", ""},
    {"wait", TARGET "gone url idle "},
    {"expect", TARGET "gone url count value checked "},
    {"mark", " name "},
    {"select-window", " index "},
    {"answer-dialog", " button text cancel "},
    {"emulate", " device viewport device-scale-factor touch cpu-throttle network color-scheme "
                "reduced-motion locale timezone geolocation reset "},
};

static bool is_among(const char *name, const char *list)
{
    char *word = xasprintf(" %s ", name);
    bool found = !strchr(name, ' ') && strstr(list, word);
    free(word);
    return found;
}

static bool is_web_address(const cJSON *url)
{
    return text_starts_with(cJSON_GetStringValue(url), "http://") ||
           text_starts_with(cJSON_GetStringValue(url), "https://");
}

static bool check_step(const cJSON *step, struct error *err)
{
    const char *type = json_string(step, "type", "");
    size_t row = 0;
    while (row < COUNT_OF(allowed) && !text_equals(allowed[row].type, type))
        row++;
    if (row == COUNT_OF(allowed))
        return error_set(err, ERROR_INPUT, "a replay takes no step of the type \"%.40s\"", type);
    const cJSON *member;
    cJSON_ArrayForEach (member, step) {
        const char *name = member->string;
        if (!is_among(name, allowed[row].members) &&
            !is_among(name, " type pause hurried timeout "))
            return error_set(err, ERROR_INPUT, "a replay takes no \"%.40s\" in %s", name, type);
        if (json_get(step, name) != member)
            return error_set(err, ERROR_INPUT, "it has \"%s\" twice", name);
    }
    if (text_equals(type, "goto") && !is_web_address(json_get(step, "url")))
        return error_set(err, ERROR_INPUT, "a replay goes only to http and https addresses");
    return true;
}

bool replay_steps_check(const cJSON *steps, struct error *err)
{
    size_t number = 0;
    const cJSON *step;
    cJSON_ArrayForEach (step, steps) {
        number++;
        if (!check_step(step, err))
            return error_context(err, "step %zu", number);
    }
    return true;
}

double replay_steps_seconds(const cJSON *steps)
{
    double seconds = 0;
    const cJSON *step;
    cJSON_ArrayForEach (step, steps) {
        seconds += fmax(json_number(step, "pause", 0), 0);
        if (text_equals(json_string(step, "type", ""), "wait"))
            seconds += fmax(json_number(step, "timeout", 0), 0) / 1000;
    }
    return seconds;
}

/* From a timeline */

/* A row's target is such as `input#email`, `input[name=q]` or `button.primary "Buy"`. */
static void name_target(cJSON **step, const cJSON *row)
{
    const char *target = json_string(row, "target", "");
    const char *label = strstr(target, " \"");
    size_t length = label ? (size_t)(label - target) : strlen(target);
    size_t tag = strcspn(target, "#[. ");
    if (label && text_ends_with(label + 2, "\""))
        json_set(step, "text:%.*s", (int)strlen(label) - 3, label + 2);
    else if (target[tag] == '#' || (text_starts_with(target + tag, "[name=") && length > tag + 6)) {
        bool is_id = target[tag] == '#';
        size_t start = tag + (is_id ? strlen("#") : strlen("[name="));
        char *selector = xasprintf("[%s=\"%.*s\"]", is_id ? "id" : "name",
                                   (int)(length - start - !is_id), target + start);
        json_set(step, "selector:%s", selector);
        free(selector);
    }
}

static cJSON *click_of(const cJSON *row, const char *button)
{
    cJSON *step = json_make("{type:'click',button:%s}", button);
    char *at = xasprintf("%.0f,%.0f", json_number(row, "x", 0), json_number(row, "y", 0));
    /* A radio button's name, or a canvas's id, does not say where the click went. */
    if (strchr(json_string(row, "target", ""), '"'))
        name_target(&step, row);
    if (json_get(step, "text"))
        json_set(&step, "or:[{at:%s}]", at);
    else
        json_set(&step, "at:%s", at);
    free(at);
    return step;
}

static cJSON *step_of_input(const cJSON *row)
{
    const char *action = json_string(row, "action", "");
    const char *key = json_string(row, "key", "");
    /* In a field, such a key has no row for going up. */
    bool is_command = is_among(key, " Enter Tab Escape Backspace Delete ");
    if (is_among(action, " click tap middleClick rightClick "))
        return click_of(row, *action == 'm' ? "middle" : *action == 'r' ? "right" : "left");
    if (text_equals(action, "keyDown") || (text_equals(action, "keyUp") && !is_command))
        return json_make("{type:%s,key:%s}",
                         is_command         ? "press"
                         : action[3] == 'D' ? "key-down"
                                            : "key-up",
                         key);
    if (!is_among(action, " type edit "))
        return NULL;
    /* What an edit put into a field was not recorded. */
    cJSON *step = json_make("{type:'type',value:%s}", json_string(row, "text", REDACTED));
    name_target(&step, row);
    return step;
}

void replay_steps_add_row(cJSON *steps, const cJSON *row, double *last_ms)
{
    const char *kind = json_string(row, "kind", "");
    if (!steps->child && (text_equals(kind, "navigation") ||
                          text_equals(json_string(row, "type", ""), "document"))) {
        cJSON_AddItemToArray(steps, json_make("{type:'goto',url:%s}", json_string(row, "url", "")));
        cJSON_AddItemToArray(steps, json_make("{type:'wait',timeout:1}"));
    }
    cJSON *step = steps->child && text_equals(kind, "input") ? step_of_input(row) : NULL;
    double at_ms = json_number(row, "atMs", 0);
    cJSON *last = steps->child ? steps->child->prev : NULL;
    if (last && at_ms > *last_ms)
        json_set(&last, "pause:%.3f", (at_ms - *last_ms) / 1000);
    if (step) {
        cJSON_AddItemToArray(steps, step);
        *last_ms = fmax(at_ms, *last_ms);
    }
}
