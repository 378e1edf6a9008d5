/* The verbs that answer and list dialogs, and what "upload" shares with them. Any thread. */
#pragma once

#include "util/buffer.h"
#include "util/error.h"

/* Appends a JSON array of the files' absolute paths. Fails if one cannot be read. */
bool chosen_files_write(struct buffer *json, const char *const *paths, size_t count,
                        struct error *err);
