/* What a value is, by where it stands in a HAR, a trace, a profile, a heap or a timeline. Pure. */
#pragma once

#include "capture/redact/finder.h"
#include "capture/redact/json_records.h"

struct role {
    enum {
        ROLE_NONE, /* not text, or text that must stay as it is */
        ROLE_TEXT,
        ROLE_FORMAT, /* the format's own words, or data in which no secret stands by name */
        ROLE_BASE64, /* a body or a message */
        ROLE_SOURCES,
        ROLE_COMMAND_LINE,
    } kind;
    struct place place;
};

struct role json_role(const struct json_record *record, uint32_t item);
