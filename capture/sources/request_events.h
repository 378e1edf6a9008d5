/* What each of the protocol's Network events adds to an exchange. */
#pragma once

#include "capture/sources/request_record.h"

struct exchange_event {
    const char *method;
    /* May take parts out of `params`. Returns false if it had to drop something. */
    bool (*apply)(struct exchange *exchange, cJSON *params);
    bool may_be_first; /* otherwise it is passed over when its request is unknown */
    bool is_kept;      /* it stays in memory until the exchange is written */
};

#define EXCHANGE_EVENT_COUNT 16

extern const struct exchange_event exchange_events[EXCHANGE_EVENT_COUNT];
