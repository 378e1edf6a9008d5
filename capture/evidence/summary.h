/* summary.md: a bundle in a screenful, to paste into an issue or give to a model. */
#pragma once

#include "capture/evidence/report.h"

bool summary_write(const struct report_input *input, const char *path, struct error *err);
