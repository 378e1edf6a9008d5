/* What each of the protocol's Network events adds to a record. */
#pragma once

#include "capture/sources/request_record.h"

struct request_event {
    const char *method;
    /* May take parts out of `params`. Returns false if it had to drop something. */
    bool (*apply)(struct request_record *record, cJSON *params);
    bool may_be_first; /* otherwise it is passed over when its request is unknown */
    bool is_kept;      /* it stays in memory until the record is written */
};

#define REQUEST_EVENT_COUNT 17

extern const struct request_event request_events[REQUEST_EVENT_COUNT];
