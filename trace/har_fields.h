/* Private to the HAR writer: the lists of names and values that headers and URLs give. Each
 * function appends a JSON array. */
#pragma once

#include "trace/har_writer.h"

void har_write_headers(struct buffer *out, const struct har_message *message);
void har_write_cookies(struct buffer *out, const struct har_message *message);
void har_write_query(struct buffer *out, const char *url);
