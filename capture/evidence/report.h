/* report.html: one page, with its style, code and data in it, that shows the files beside it. */
#pragma once

#include "util/option.h"

/* `facts` are the manifest's, `files` the bundle's names, and `rows` the text of its timeline. */
bool report_write(const cJSON *facts, const struct string_list *files, const char *rows,
                  const char *path, struct error *err);
