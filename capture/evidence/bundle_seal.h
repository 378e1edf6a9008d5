/* The last steps of a bundle, whether it comes from a run or is redacted anew. */
#pragma once

#include "capture/evidence/destination.h"
#include "capture/evidence/staging.h"

#define REPORT_NAME "report.html"
#define SUMMARY_NAME "summary.md"
#define TIMELINE_NAME "timeline.jsonl"

/* Masks the staged files, among which are those named above and the manifest, so far with only the
 * facts of the run. Then makes the report, the summary and the whole manifest of them. `redactor`
 * is NULL for no redaction; `version` is that of the tabcap that made the capture.
 *
 * Returns the manifest, less its list of files, for the caller to delete. */
cJSON *bundle_seal(struct staging *staging, const struct redactor *redactor, const char *version,
                   struct error *err);

/* Copies a sealed bundle to its place. */
bool bundle_deliver(const struct staging *staging, struct destination *destination,
                    size_t *file_count, struct error *err);
