/* What a run says about the virtual clock: how far a long render has come, and at the end what did
 * not follow the clock. One thread. */
#pragma once

#include "capture/page/page.h"

struct clock_report;

/* NULL on the real clock. */
struct clock_report *clock_report_start(struct page *page, const struct run_options *options,
                                        struct log_queue *log_queue);

/* Sets `clock` in the result's `members`, and frees `report`. Accepts NULL. */
void clock_report_end(struct clock_report *report, cJSON **members);
