/* The `page` that scripts import from "tabcap": each verb as a method. */
#pragma once

#include "capture/run/script_api.h"

/* To be evaluated before runtime.js. */
extern const char page_api_source[];

bool page_api_serve(struct script_call *call, struct error *err);
