/* Private to heap/: each of these appends the rows of one of the summary's lists, at most `top`
 * of them, or all for 0. */
#pragma once

#include "heap/heap.h"

typedef bool summary_list(const struct heap *heap, size_t top, struct buffer *json,
                          struct error *err);

summary_list list_classes;
summary_list list_biggest_retainers;
summary_list list_duplicated_strings;

summary_list list_constructors_by_count;
summary_list list_constructors_by_size;
summary_list list_large_strings;
summary_list list_large_arrays;
summary_list list_large_array_buffers;
