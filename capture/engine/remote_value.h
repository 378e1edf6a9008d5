/* The protocol's descriptions of JavaScript values and exceptions, as text. Pure. */
#pragma once

#include "util/json.h"

/* A Runtime.RemoteObject: a string as it is, anything else as JSON or else as V8 describes it. */
void remote_value_append(struct buffer *out, const cJSON *value);

/* The message of a Runtime.ExceptionDetails, with no stack. A plain Error's name is left out. */
void remote_exception_append_message(struct buffer *out, const cJSON *details);

/* The whole of it: name, message and V8's stack. */
void remote_exception_append(struct buffer *out, const cJSON *details);
