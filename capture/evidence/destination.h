/* Where a bundle goes: a folder, or a zip file. It replaces an earlier bundle and nothing else. One
 * thread at a time. */
#pragma once

#include "util/option.h"

struct destination;

/* Fails with ERROR_USAGE if `path` cannot be written, or holds something else. */
struct destination *destination_open(const char *path, struct error *err);

/* Copies the named files of `folder` there. None gets its name until all are written. */
bool destination_fill(struct destination *destination, const char *folder,
                      const struct string_list *names, struct error *err);

/* Unless it was filled, leaves the place as it was found. Accepts NULL. */
void destination_free(struct destination *destination);
