/* Writes JSON that jq accepts whatever the strings hold, with numbers that read back exactly.
 * cJSON's printer does neither. */
#pragma once

#include <stdarg.h>
#include <stdint.h>

#include "util/buffer.h"

/* Appends a quoted string. Bytes that are not UTF-8 become U+FFFD. */
void json_write_string(struct buffer *out, const char *text, size_t size);

/* Appends the shortest text that reads back as `value`; null for NaN and infinities. */
void json_write_number(struct buffer *out, double value);

/* Appends a comma, unless `out` is empty or ends where a first item would come. */
void json_write_separator(struct buffer *out);

/* Appends JSON, or a piece of it, from a template such as "{type:'keyDown',key:%s,x:%f}".
 * A bare word before a colon is quoted, ' stands for ", and spaces outside quotes are dropped.
 *
 *   %s  a string, quoted and escaped; null for NULL     %.*s  the same with a length
 *   %d, %u, %zu, %lld  integers                         %i    an int as true or false
 *   %f  a double, as json_write_number                  %.3f  the same, rounded to 0-9 decimals
 *   %p  a string that is JSON already; null for NULL
 */
void json_write(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
void json_write_list(struct buffer *out, const char *format, va_list arguments);
