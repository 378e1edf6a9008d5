/* The files that this process is writing, so that one output never replaces or mixes with another,
 * however their paths are spelled. Any thread. */
#pragma once

#include <stdbool.h>

/* Reserves the file that `path` names, whose folder exists. Returns the claim, or NULL if the file
 * is taken. Devices, such as /dev/null, are never taken. */
char *output_claim(const char *path);

/* Accepts NULL. */
void output_release(char *claim);
