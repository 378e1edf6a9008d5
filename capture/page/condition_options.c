#include "capture/page/condition_options.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "capture/net/http_header.h"
#include "capture/page/devices.h"
#include "util/json_value.h"
#include "util/text.h"

#define USUAL_ACCURACY_M 10
/* Of a restored viewport, in device pixels: an 8K screen. */
#define MAX_RESTORED_PIXELS (7680 * 4320)

bool conditions_read_position(const char *text, struct position *position, struct error *err)
{
    if (!text || text_equals(text, "none"))
        return false;
    double numbers[] = {NAN, NAN, USUAL_ACCURACY_M};
    const char *at = text;
    for (size_t i = 0; i < COUNT_OF(numbers) && (i == 0 || *at == ','); i++) {
        char *end;
        at += i > 0;
        numbers[i] = strtod(at, &end);
        numbers[i] = end == at ? NAN : numbers[i];
        at = end + strspn(end, " ");
    }
    *position = (struct position){numbers[0], numbers[1], numbers[2]};
    return (!*at && fabs(numbers[0]) <= 90 && fabs(numbers[1]) <= 180 && numbers[2] >= 0 &&
            isfinite(numbers[2])) ||
           error_set(err, ERROR_USAGE,
                     "--geolocation must be LATITUDE,LONGITUDE in degrees, such as 48.85,2.35, "
                     "not \"%s\"",
                     text);
}

/* Chromium takes nearly any text for a locale, and Intl then throws. */
static bool is_language_tag(const char *tag)
{
    size_t length = strspn(tag, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    bool valid = length == 2 || length == 3;
    for (tag += length; valid && *tag == '-'; tag += length) {
        tag++;
        for (length = 0; isalnum((unsigned char)tag[length]);)
            length++;
        valid = length >= 1 && length <= 8;
    }
    return valid && !*tag;
}

bool conditions_check(const struct page_options *options, struct error *err)
{
    struct error failure = {0};
    conditions_read_position(options->geolocation, &(struct position){0}, &failure);
    if (options->locale && *options->locale && !is_language_tag(options->locale))
        error_record(&failure, ERROR_USAGE, 0,
                     "--locale must be a language tag such as de or en-GB, not \"%s\"",
                     options->locale);
    for (size_t i = 0; i < options->headers.count; i++)
        http_header_check(options->headers.items[i], "--header", &failure);
    return error_forward(err, &failure);
}

static size_t size_of(const struct option *row)
{
    switch (row->type) {
    case OPTION_FLAG:
        return sizeof(bool);
    case OPTION_NUMBER:
        return sizeof(double);
    case OPTION_CHOICE:
        return sizeof(int);
    case OPTION_DIMENSIONS:
        return sizeof(struct dimensions);
    case OPTION_LIST:
        return sizeof(struct string_list);
    default:
        return sizeof(char *);
    }
}

static void copy_option(struct page_options *to, const void *from, const struct option *row)
{
    memcpy((char *)to + row->offset, (const char *)from + row->offset, size_of(row));
    if (row->given_offset)
        memcpy((char *)to + row->given_offset, (const char *)from + row->given_offset,
               sizeof(bool));
}

void conditions_merge(struct page_options *options, const struct option_values *changes)
{
    bool has_device = option_given(changes, option_find(changes->group, "device"));
    for (const struct option *row = condition_option_group.rows; row->name; row++) {
        const struct option *change = option_find(changes->group, row->name);
        /* Another device brings its own size, scale and touch screen. */
        if (option_given(changes, change) || (has_device && row->given_offset))
            copy_option(options, changes->fields, row);
    }
    device_fill_options(options);
}

void conditions_copy(struct page_options *options, const struct page_options *from)
{
    for (const struct option *row = condition_option_group.rows; row->name; row++)
        copy_option(options, from, row);
}

static void set_text(cJSON *object, const char *name, const char *text)
{
    if (text && *text)
        cJSON_AddStringToObject(object, name, text);
}

static void set_choice(cJSON *object, const char *name, const char *option, int index)
{
    if (index)
        set_text(object, name, option_find(&condition_option_group, option)->choices[index]);
}

cJSON *conditions_value(const struct page_options *options)
{
    char *viewport = xasprintf("%dx%d", options->viewport.width, options->viewport.height);
    cJSON *value = json_make("{viewport:%s}", viewport);
    free(viewport);
    set_choice(value, "device", "device", (int)options->device);
    if (options->device || options->device_scale_factor != 1)
        json_set(&value, "deviceScaleFactor:%f", options->device_scale_factor);
    if (options->device || options->touch)
        json_set(&value, "touch:%i", options->touch);
    if (options->cpu_throttle > 1)
        json_set(&value, "cpuThrottle:%f", options->cpu_throttle);
    set_choice(value, "network", "network", (int)options->network);
    set_choice(value, "colorScheme", "color-scheme", (int)options->color_scheme);
    if (options->reduced_motion)
        json_set(&value, "reducedMotion:true");
    set_text(value, "locale", options->locale);
    set_text(value, "timezone", options->timezone);
    if (!text_equals(options->geolocation, "none"))
        set_text(value, "geolocation", options->geolocation);
    if (options->grants.count)
        json_set_take(&value, "grant",
                      cJSON_CreateStringArray((const char *const *)options->grants.items,
                                              (int)options->grants.count));
    cJSON *names = options->headers.count ? cJSON_AddArrayToObject(value, "headerNames") : NULL;
    for (size_t i = 0; i < options->headers.count; i++) {
        const char *header = options->headers.items[i];
        cJSON_AddItemToArray(names, json_make("%.*s", (int)strcspn(header, ":"), header));
    }
    return value;
}

static void restore_option(struct option_values *page, const char *name, const cJSON *value)
{
    const struct option *row = option_find(page->group, name);
    struct option_values trial;
    option_values_init(&trial, page->group);
    if (value && !option_given(page, row) && option_set_json(&trial, row, value, name, NULL) &&
        conditions_check(trial.fields, NULL))
        option_set_json(page, row, value, name, NULL);
    option_values_free(&trial);
}

static bool has_modest_size(const cJSON *conditions)
{
    char *rest;
    double width = strtod(json_string(conditions, "viewport", ""), &rest);
    double scale = json_number(conditions, "deviceScaleFactor", 1);
    return *rest && width * strtod(rest + 1, NULL) * scale * scale <= MAX_RESTORED_PIXELS;
}

void conditions_restore(struct option_values *page, const cJSON *conditions)
{
    static const char *const screen[][2] = {
        {"viewport", "viewport"},
        {"device-scale-factor", "deviceScaleFactor"},
        {"touch", "touch"},
    };
    static const char *const others[][2] = {
        {"device", "device"},
        {"cpu-throttle", "cpuThrottle"},
        {"network", "network"},
        {"color-scheme", "colorScheme"},
        {"reduced-motion", "reducedMotion"},
        {"locale", "locale"},
        {"timezone", "timezone"},
        {"geolocation", "geolocation"},
    };
    bool keeps_screen =
        !option_given(page, option_find(page->group, "device")) && has_modest_size(conditions);
    for (size_t i = 0; keeps_screen && i < COUNT_OF(screen); i++)
        restore_option(page, screen[i][0], json_get(conditions, screen[i][1]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        restore_option(page, others[i][0], json_get(conditions, others[i][1]));
}
