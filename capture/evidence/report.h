/* report.html: one page with all that it shows inside it, but for the video and the DOM. */
#pragma once

#include "capture/evidence/request_details.h"
#include "util/option.h"

/* What a report and a summary are made of. All of it is redacted already. */
struct report_input {
    const cJSON *facts; /* the manifest, less its list of files */
    const struct string_list *files;
    const char *rows; /* the text of timeline.jsonl */
    const struct request_details *requests;
};

bool report_write(const struct report_input *input, const char *path, struct error *err);
