/* The requests of a HAR file, less their headers and bodies unless those are asked for.
 * Read-only once it is read. */
#pragma once

#include "util/mem.h"
#include "util/progress.h"

struct har_request {
    char *method, *url;
    char *error;     /* why it got no whole response, or NULL */
    char *type;      /* "document", "script", "image"... */
    int status;      /* 0 without a response */
    double start_ms; /* since 1970; NaN if unknown */
    double duration_ms;
    double transfer_bytes; /* on the wire */
    double content_bytes;  /* decoded */
    bool failed;           /* an error, or a status of 400 or more */
    bool cached;
    bool mocked;
    bool unfinished;             /* still open when the capture ended, which is no failure */
    struct har_content *content; /* NULL without `keeps_content` */
};

struct har_group {
    char *name;
    size_t request_count, failed_count;
    double transfer_bytes, content_bytes, duration_ms;
};

struct har_groups {
    struct har_group *items; /* the most bytes first */
    size_t count, capacity;
};

struct har_list {
    const struct har_request **items;
    size_t count, capacity;
};

struct har_summary {
    bool keeps_content; /* set it before har_read_requests */
    VECTOR(struct har_request) requests;
    bool cut_short;
    double duration_ms; /* from the first start to the last end */
    size_t cached_count, redirect_count, unfinished_count;
    struct har_group total;
    struct har_groups by_type, by_host;
    struct har_list failures, slowest, largest;
    struct har_list hung; /* unfinished with no response, the longest wait first */
};

/* Reads a file, gzipped or not; "-" is standard input. Free the summary either way. */
bool har_summarize(struct har_summary *summary, const char *path, const struct progress *progress,
                   struct error *err);
void har_summary_free(struct har_summary *summary);

/* The first step of har_summarize: fills `requests` and `cut_short`. */
bool har_read_requests(struct har_summary *summary, const char *path,
                       const struct progress *progress, struct error *err);

/* Whether the `reason` that Chromium gives for a request's end, if any, is a failure. A response
 * whose body nobody reads, such as a 204, ends as aborted, and is none. */
bool har_broke_off(double status, const char *reason);
