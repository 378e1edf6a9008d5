#include "util/option.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "util/json_write.h"
#include "util/text.h"

#define LONGEST_DURATION_US (365 * 86400e6)

struct unit {
    const char *suffix;
    double factor;
};

static const struct unit no_units[] = {{0}};
static const struct unit time_units[] = {{"ms", 1e3}, {"s", 1e6}, {"m", 60e6}, {"h", 3600e6}, {0}};
static const struct unit size_units[] = {
    {"b", 1},    {"k", 1e3},      {"kb", 1e3},     {"m", 1e6},      {"mb", 1e6}, {"g", 1e9},
    {"gb", 1e9}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {0},
};

/* Returns NaN, which fails every range check, for anything but a number and a known unit. */
static double parse_quantity(const char *text, const struct unit *units, double bare_factor)
{
    char *suffix;
    double value = strtod(text, &suffix);
    if (suffix == text || strpbrk(text, "xX"))
        return NAN;
    if (!*suffix)
        return value * bare_factor;
    for (; units->suffix; units++) {
        if (strcasecmp(suffix, units->suffix) == 0)
            return value * units->factor;
    }
    return NAN;
}

static bool parse_flag(const char *text, bool *field, struct error *err)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *field = i % 2;
            return true;
        }
    }
    return error_set(err, ERROR_USAGE, "true or false (or 1/0, yes/no, on/off)");
}

static bool parse_number(const struct option *row, const char *text, void *field, struct error *err)
{
    bool whole = row->type != OPTION_NUMBER;
    double value = parse_quantity(text, no_units, 1);
    if (!(value >= row->min && value <= row->max) || (whole && value != trunc(value)))
        return error_set(err, ERROR_USAGE, "a %snumber from %.10g to %.10g", whole ? "whole " : "",
                         row->min, row->max);
    if (whole)
        *(int *)field = (int)value;
    else
        *(double *)field = value;
    return true;
}

static bool parse_duration(const struct option *row, const char *text, int64_t *field,
                           struct error *err)
{
    bool seconds = row->type == OPTION_SECONDS;
    double value_us = parse_quantity(text, time_units, seconds ? 1e6 : 1e3);
    if (!(value_us >= (row->takes_zero ? 0 : 1) && value_us <= LONGEST_DURATION_US))
        return error_set(err, ERROR_USAGE, "a positive time: %s, or with a unit as in 500ms or 2s",
                         seconds ? "seconds" : "milliseconds");
    *field = llround(value_us);
    return true;
}

static bool parse_bytes(const char *text, int64_t *field, struct error *err)
{
    double value = parse_quantity(text, size_units, 1);
    if (!(value >= 0 && value <= 0x1p53))
        return error_set(err, ERROR_USAGE, "a size such as 4096, 10kB or 1.5MB");
    *field = llround(value);
    return true;
}

static bool parse_choice(const struct option *row, const char *text, int *field, struct error *err)
{
    struct buffer all = {0};
    int index = 0;
    for (; row->choices[index] && strcasecmp(text, row->choices[index]) != 0; index++)
        buffer_printf(&all, "%s%s", index ? ", " : "", row->choices[index]);
    bool found = row->choices[index] || error_set(err, ERROR_USAGE, "one of %s", all.data);
    if (found)
        *field = index;
    buffer_free(&all);
    return found;
}

static bool parse_dimensions(const struct option *row, const char *text, struct dimensions *field,
                             struct error *err)
{
    size_t split = strcspn(text, "xX");
    char *width = xstrndup(text, split);
    struct dimensions size;
    bool valid = text[split] && parse_number(row, width, &size.width, NULL) &&
                 parse_number(row, text + split + 1, &size.height, NULL);
    free(width);
    if (!valid)
        return error_set(err, ERROR_USAGE, "WIDTHxHEIGHT such as 390x844, each from %.0f to %.0f",
                         row->min, row->max);
    *field = size;
    return true;
}

/* On failure the error's message says what the text should have been. */
static bool parse(const struct option *row, const char *text, void *field, struct error *err)
{
    switch (row->type) {
    case OPTION_FLAG:
        return parse_flag(text, field, err);
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        return parse_number(row, text, field, err);
    case OPTION_SECONDS:
    case OPTION_MILLISECONDS:
        return parse_duration(row, text, field, err);
    case OPTION_BYTES:
        return parse_bytes(text, field, err);
    case OPTION_CHOICE:
        return parse_choice(row, text, field, err);
    case OPTION_DIMENSIONS:
        return parse_dimensions(row, text, field, err);
    case OPTION_LIST:
        VECTOR_PUSH((struct string_list *)field, xstrdup(text));
        return true;
    case OPTION_PATH:
    case OPTION_TEXT:
        break;
    }
    if (row->type == OPTION_PATH && !*text)
        return error_set(err, ERROR_USAGE, "a path");
    if (row->value_optional && text_equals(text, "true"))
        text = "";
    xstrset(field, row->value_optional && text_equals(text, "false") ? NULL : text);
    return true;
}

static void *field_of(const struct option_values *values, const struct option *row)
{
    return (char *)values->fields + row->offset;
}

static uint64_t bit_of(const struct option_values *values, const struct option *row)
{
    return UINT64_C(1) << (row - values->group->rows);
}

void option_values_init(struct option_values *values, const struct option_group *group)
{
    *values = (struct option_values){.group = group, .fields = xalloc(group->size)};
    for (const struct option *row = group->rows; row->name; row++) {
        if (row->fallback && !parse(row, row->fallback, field_of(values, row), NULL))
            abort();
    }
}

void option_values_free(struct option_values *values)
{
    if (!values->group)
        return;
    for (const struct option *row = values->group->rows; row->name; row++) {
        if (row->type == OPTION_TEXT || row->type == OPTION_PATH)
            xstrset(field_of(values, row), NULL);
        if (row->type == OPTION_LIST)
            string_list_free(field_of(values, row));
    }
    free(values->fields);
    buffer_free(&values->as_json);
    *values = (struct option_values){0};
}

const struct option *option_find(const struct option_group *group, const char *name)
{
    for (const struct option *row = group->rows; row->name; row++) {
        if (text_equals(row->name, name))
            return row;
    }
    return NULL;
}

bool option_given(const struct option_values *values, const struct option *row)
{
    return values->given & bit_of(values, row);
}

bool option_set(struct option_values *values, const struct option *row, const char *text,
                const char *label, struct error *err)
{
    struct error expected = {0};
    if (!parse(row, text, field_of(values, row), &expected))
        return error_set(err, ERROR_USAGE, "%s must be %s, not \"%s\"", label, expected.message,
                         text);
    values->given |= bit_of(values, row);
    if (row->given_offset)
        *(bool *)((char *)values->fields + row->given_offset) = true;
    json_write_separator(&values->as_json);
    json_write(&values->as_json, "%s:%s", row->name, text);
    return true;
}

bool option_set_json(struct option_values *values, const struct option *row, const cJSON *value,
                     const char *label, struct error *err)
{
    if (row->type == OPTION_LIST && cJSON_IsArray(value)) {
        for (const cJSON *item = value->child; item; item = item->next) {
            if (!option_set_json(values, row, item, label, err))
                return false;
        }
        return true;
    }
    if (cJSON_IsString(value))
        return option_set(values, row, value->valuestring, label, err);
    if (!cJSON_IsNumber(value) && !cJSON_IsBool(value) && !row->takes_json)
        return error_set(err, ERROR_USAGE, "%s must be a string, a number or a boolean", label);
    struct buffer text = {0};
    json_write_tree(&text, value);
    bool ok = option_set(values, row, text.data, label, err);
    buffer_free(&text);
    return ok;
}

char *option_variable(const struct option *row, const char *prefix)
{
    char *name = xasprintf("%s_%s%s", prefix, row->name, row->type == OPTION_LIST ? "s" : "");
    for (char *c = name; *c; c++)
        *c = *c == '-' ? '_' : (char)toupper(*c);
    return name;
}

static bool read_variable(struct option_values *values, const struct option *row, const char *name,
                          struct error *err)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return true;
    if (row->type != OPTION_LIST)
        return option_set(values, row, text, name, err);
    cJSON *list = json_parse_copy(text);
    bool strings = cJSON_IsArray(list);
    for (const cJSON *item = strings ? list->child : NULL; item; item = item->next)
        strings = strings && cJSON_IsString(item);
    bool ok = strings ? option_set_json(values, row, list, name, err)
                      : error_set(err, ERROR_USAGE, "%s must be a JSON array of strings", name);
    cJSON_Delete(list);
    return ok;
}

void option_values_merge(struct option_values *values, const struct option_values *other)
{
    char *text = xasprintf("{%s}", buffer_text(&other->as_json));
    cJSON *given = json_parse(text, strlen(text));
    const cJSON *member;
    cJSON_ArrayForEach (member, given)
        option_set_json(values, option_find(values->group, member->string), member, member->string,
                        NULL);
    cJSON_Delete(given);
    free(text);
}

bool option_read_environment(struct option_values *values, struct error *err)
{
    static const char *const prefixes[] = {"TABCAP", "VITEXEC"};
    bool ok = true;
    const struct option_values flags = *values;
    for (const struct option *row = values->group->rows; ok && row->name; row++) {
        if (row->rival && option_given(&flags, option_find(values->group, row->rival)))
            continue;
        for (size_t i = 0; ok && i < COUNT_OF(prefixes) && !option_given(values, row); i++) {
            char *name = option_variable(row, prefixes[i]);
            ok = read_variable(values, row, name, err);
            free(name);
        }
    }
    return ok;
}

bool option_read_time(const char *text, const char *label, int64_t *time_us, struct error *err)
{
    static const struct option rows[] = {{"time", OPTION_SECONDS}, {0}};
    static const struct option_group group = {.rows = rows, .size = sizeof *time_us};
    struct option_values values;
    option_values_init(&values, &group);
    bool ok = option_set(&values, rows, text, label, err);
    *time_us = *(const int64_t *)values.fields;
    option_values_free(&values);
    return ok;
}
