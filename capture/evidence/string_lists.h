/* Lists of strings. */
#pragma once

#include "util/option.h"

/* Appends the list as a JSON array. */
void strings_write(struct buffer *out, const struct string_list *list);

void strings_free(struct string_list *list);
