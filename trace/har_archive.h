/* A HAR file in memory, as a server that answers what was once asked. One thread at a time. */
#pragma once

#include "trace/har_content.h"
#include "trace/har_summary.h"

struct har_archive;

/* Reads a file of any tool, gzipped or not. With `has_attachments`, bodies may be in files beside
 * it, where Playwright puts them. */
struct har_archive *har_archive_open(const char *path, bool has_attachments, struct error *err);

/* The URL of the first page that was asked for, or NULL. */
const char *har_archive_first_page(const struct har_archive *archive);

struct har_query {
    const char *method;
    const char *url;
    const struct buffer *body; /* NULL if it is not known */
    /* The same things are being done as then. So a URL with another time or random id in it will
     * do, and at a pinch another body. */
    bool is_lenient;
};

/* Of the entries that fit best, the earliest that has not answered yet, or else the last. NULL if
 * none fits. Its content has a body if any entry of its URL has one for it, as after a 304. */
const struct har_request *har_archive_take(struct har_archive *archive, struct har_query query);

/* Accepts NULL. */
void har_archive_free(struct har_archive *archive);
