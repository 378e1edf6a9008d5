/* Lets a page read an answer that we give in the name of another origin. */
#pragma once

#include "capture/page/interceptor.h"

#define CORS_ALLOW_ORIGIN "Access-Control-Allow-Origin"

/* The method that `request` asks leave for, or NULL if it is no preflight. */
const char *cors_preflight_method(const struct paused_request *request);

/* Allows all that a preflight asks for. */
void cors_answer_preflight(const struct paused_request *request);

/* If the request names its origin, appends the headers that allow it. `exposed` lists the headers
 * that the page may read, and may be NULL. */
void cors_write_permission(const struct paused_request *request, const char *exposed,
                           struct buffer *headers);
