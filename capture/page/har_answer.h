/* The answer that an entry of a HAR gives to a request. Pure. */
#pragma once

#include "capture/page/answer_queue.h"
#include "trace/har_archive.h"

/* Whether the HAR's writer left out a body that the page needs. */
bool har_answer_lacks_body(const struct har_request *entry);

/* With no delay. */
struct queued_answer har_answer_make(const struct har_request *entry,
                                     const struct paused_request *request);
