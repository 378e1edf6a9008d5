/* Options as rows of data, and the one validator behind flags, environment variables, the session
 * protocol and the C API. A group of rows describes a struct; each row fills one of its fields. */
#pragma once

#include <stdint.h>

#include "util/json.h"
#include "util/mem.h"
#include "util/string_list.h"

struct dimensions {
    int width;
    int height;
};

/* Each type's comment names the field that it fills. */
enum option_type {
    OPTION_FLAG,         /* bool; --no-NAME clears it */
    OPTION_INTEGER,      /* int, from `min` to `max` */
    OPTION_NUMBER,       /* double, from `min` to `max` */
    OPTION_SECONDS,      /* int64_t microseconds, from "500ms", "2s", "5m" or bare seconds */
    OPTION_MILLISECONDS, /* the same, but a bare number is milliseconds */
    OPTION_BYTES,        /* int64_t, from "4096", "10kB" or "1.5MiB" */
    OPTION_TEXT,         /* char *, NULL if not given */
    OPTION_PATH,         /* the same, relative to the working directory of whoever gave it */
    OPTION_LIST,         /* struct string_list, an item for each use */
    OPTION_CHOICE,       /* int or an enum: the index in `choices` */
    OPTION_DIMENSIONS,   /* struct dimensions, from "1280x720", each from `min` to `max` */
};

struct option {
    const char *name; /* without dashes; NULL ends a table */
    enum option_type type;
    size_t offset;
    const char *value_name; /* for help: "FILE" */
    const char *help;
    const char *fallback; /* the default, as a user would write it; without one the field is zero */
    double min;
    double max;
    const char *const *choices; /* ends with NULL */
    char letter;                /* 'o' for -o */
    bool value_optional;        /* for OPTION_TEXT: no value or "true" gives "", "false" NULL */
    bool takes_zero;            /* for a time, which is otherwise positive */
    bool takes_json;            /* for OPTION_TEXT: in JSON, an object or array is its own text */
    size_t given_offset;        /* unless 0, of a bool that tells whether the option was given */
    const char *rival; /* an option whose flag makes this one's variable count for nothing */
};

struct option_group {
    const char *title;
    const struct option *rows; /* at most 64 */
    size_t size;               /* of the struct */
    bool from_environment;     /* TABCAP_NAME and VITEXEC_NAME set its options too */
};

/* A group's struct, and what was put in it. One thread at a time. */
struct option_values {
    const struct option_group *group;
    void *fields;
    uint64_t given;        /* a bit for each row that was set */
    struct buffer as_json; /* the same as JSON members, each value as it was written */
};

/* Starts with every option at its default. */
void option_values_init(struct option_values *values, const struct option_group *group);
void option_values_free(struct option_values *values);

const struct option *option_find(const struct option_group *group, const char *name);
bool option_given(const struct option_values *values, const struct option *row);

/* Checks `text` and stores it. `label` names the source in an error: "--viewport". */
bool option_set(struct option_values *values, const struct option *row, const char *text,
                const char *label, struct error *err);

/* The same for a JSON string, number or boolean, or an array of them for a list. */
bool option_set_json(struct option_values *values, const struct option *row, const cJSON *value,
                     const char *label, struct error *err);

/* Sets what was given in `other`, whose rows have the names and types of some of these. */
void option_values_merge(struct option_values *values, const struct option_values *other);

/* Reads a positive time as OPTION_SECONDS does, for an operand. */
bool option_read_time(const char *text, const char *label, int64_t *time_us, struct error *err);

/* Sets the options that were not given from their variables. An empty variable counts as unset, and
 * a list's variable is a JSON array. */
bool option_read_environment(struct option_values *values, struct error *err);

/* The variable for an option, such as TABCAP_RECORD_FPS. The caller frees it. */
char *option_variable(const struct option *row, const char *prefix);
