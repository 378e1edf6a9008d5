/* Where a page's downloads are kept: --download-dir, or a private folder of its own in the user's
 * cache, which a later page removes once it is a week old. One thread at a time. */
#pragma once

#include "util/error.h"

struct download_folder {
    char *path; /* NULL until the first file needs the default one */
};

/* Fails if `chosen` is given and cannot be written. */
bool download_folder_check(const char *chosen, struct error *err);

/* `chosen` may be NULL. Removes the old default folders. */
void download_folder_init(struct download_folder *folder, const char *chosen);

/* Moves `file` in as `name`, or as "name (2).ext" if that is taken. Returns its absolute path,
 * which the caller frees. */
char *download_folder_add(struct download_folder *folder, const char *file, const char *name,
                          struct error *err);

void download_folder_free(struct download_folder *folder);
