/* What the browser has said, or has been asked, about a page's code, in order. Adding never blocks,
 * so handlers do it; the answers are read once nothing more is added. Start one as {0}. */
#pragma once

#include "capture/page/page.h"
#include "trace/coverage.h"

struct coverage_log {
    VECTOR(struct coverage_record) records;
    struct intern script_hashes;
};

/* These take the events Debugger.scriptParsed, CSS.styleSheetAdded and CSS.styleSheetRemoved. */
void coverage_log_add_script(struct coverage_log *log, const struct cdp_event *event);
void coverage_log_add_sheet(struct coverage_log *log, const struct cdp_event *event);
void coverage_log_remove_sheet(struct coverage_log *log, const struct cdp_event *event);

/* The session's document is gone: later answers say nothing of its code. */
void coverage_log_leave_document(struct coverage_log *log, const struct cdp_session *session);

/* Asks what was used since the last time. */
void coverage_log_take(struct coverage_log *log, const struct cdp_session *session,
                       enum code_type type);

/* Adds all code whose use is known, with its source maps. `unknown` gets the URLs of the rest. */
void coverage_log_read(struct coverage_log *log, const struct page *page, struct coverage *coverage,
                       struct intern *unknown);

void coverage_log_free(struct coverage_log *log);
