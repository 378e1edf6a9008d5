/* What each method of runtime.js does. */
#pragma once

#include "capture/page/page.h"

struct script_call {
    struct page *page;
    const char *holder;
    const char *method;
    const cJSON *params;
    struct gesture gesture;
    struct buffer result; /* JSON, if the method has a result */
};

bool script_api_serve(struct script_call *call, struct error *err);
