/* Follows a page's requests from event to event, and writes each to a HAR when it ends. It waits
 * for the browser and the disk, so it is not for the I/O thread. One thread at a time. */
#pragma once

#include "capture/cdp/targets.h"
#include "capture/sources/request_record.h"
#include "trace/har_window.h"

struct traffic {
    struct har_writer *writer;
    struct targets *targets;
    _Atomic int64_t deadline_us; /* no body is waited for beyond it; any thread may lower it */

    struct har_window *window; /* the writer's, or NULL */

    /* The rest starts zeroed. */
    _Atomic int64_t end_us;                /* of the capture; any thread may set it */
    VECTOR(struct request_record *) open;  /* oldest first */
    VECTOR(struct request_record *) ended; /* those that wait for a last event */
    size_t held_bytes;
    VECTOR(struct har_page) pages;
    double page_start_s; /* of the last page, on the browser's monotonic clock */
    size_t lost_events;
    int64_t trimmed_us;
};

/* Takes one of request_events, Page.domContentEventFired or Page.loadEventFired. It may take
 * parts out of `params`, which were `size_bytes` of JSON. */
void traffic_add(struct traffic *traffic, const struct cdp_session *session, const char *method,
                 cJSON *params, size_t size_bytes);

/* Writes the requests that have waited long enough for their last event. */
void traffic_write_overdue(struct traffic *traffic);

/* Gives `saved`, which has a writer and an end, what the window has from `from_us` on, the requests
 * that are open, and their pages. Nothing ends. */
bool traffic_copy_window(struct traffic *traffic, int64_t from_us, struct traffic *saved,
                         struct error *err);

/* Writes all requests, finished or not. */
void traffic_write_rest(struct traffic *traffic);

void traffic_free(struct traffic *traffic);
