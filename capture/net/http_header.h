/* Headers as users write them: "Name: value". */
#pragma once

#include "util/buffer.h"

/* Whether HTTP allows `length` bytes as the name of a header, or as a method. */
bool http_is_token(const char *text, size_t length);

/* `label` names the source in an error, which never shows the value. */
bool http_header_check(const char *line, const char *label, struct error *err);

/* Whether a checked line is for the header `name`, in any letter case. */
bool http_header_is(const char *line, const char *name);

const char *http_header_value(const char *line);

/* Appends a checked line to a JSON list, as {"name": ..., "value": ...}. */
void http_header_write(struct buffer *list, const char *line);

/* "Not Found" for 404. Never empty. */
const char *http_status_phrase(int status);
