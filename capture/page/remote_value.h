/* Reads the protocol's descriptions of JavaScript values, exceptions and stack frames. Pure. */
#pragma once

#include "util/error.h"
#include "util/json.h"

/* A Runtime.RemoteObject: a string as it is, anything else as JSON or else as V8 describes it. */
void remote_value_append(struct buffer *out, const cJSON *value);

/* The message of a Runtime.ExceptionDetails, with no stack. A plain Error's name is left out. */
void remote_exception_append_message(struct buffer *out, const cJSON *details);

/* The whole of it: name, message and V8's stack. */
void remote_exception_append(struct buffer *out, const cJSON *details);

/* Fails, with ERROR_SCRIPT and that message, if the result of an evaluation or a call is a throw.
 */
bool remote_check_result(const cJSON *result, struct error *err);

/* A Runtime.CallFrame as V8 writes it in a stack: a line break, and "    at name
 * (URL:LINE:COLUMN)". */
void remote_frame_append(struct buffer *out, const cJSON *frame);

/* Parses the payload of a Runtime.bindingCalled. NULL if it is not JSON; the caller deletes it. */
cJSON *remote_parse_payload(const cJSON *params);
