/* What the static server answers: which file a path means, its type, and which bytes of it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returns the file for a decoded request path, which the caller frees, or NULL. It is never outside
 * `root`, an absolute path with no links, not even through a link, and never hidden like .env.
 * For a navigation, /scene also means scene.html or, failing that, the root's index.html. */
char *static_files_find(const char *root, const char *path, bool navigation);

const char *static_files_type(const char *path);

struct byte_range {
    int64_t start;
    int64_t end; /* exclusive */
};

/* Returns the status that a Range header calls for, 200, 206 or 416, and the bytes to send. */
int static_files_range(const char *header, int64_t size, struct byte_range *range);
