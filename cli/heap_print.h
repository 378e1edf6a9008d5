/* Prints the answers about a heap as tables for people. Each takes the answer's JSON. */
#pragma once

#include "util/json.h"

void heap_print_summary(const cJSON *summary);
void heap_print_retainers(const cJSON *retainers);
void heap_print_diff(const cJSON *diff);
