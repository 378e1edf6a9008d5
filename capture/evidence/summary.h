/* summary.md: a run in a few kilobytes, to paste into an issue. */
#pragma once

#include "util/option.h"

/* `facts` are the manifest's, `files` the bundle's names, and `rows` the text of its timeline. */
bool summary_write(const cJSON *facts, const struct string_list *files, const char *rows,
                   const char *path, struct error *err);
