/* What it takes to answer a request of a HAR file again. Start one as {0}. */
#pragma once

#include "trace/har_writer.h"

struct har_payload {
    struct buffer bytes;
    struct buffer file; /* Playwright's `_file`: the bytes are in a file of this name instead */
    bool is_there;
    bool is_text; /* which a HAR has in UTF-8, whatever was sent */
};

struct har_content {
    struct har_payload post, body;
    struct buffer status_text, mime_type;
    struct har_message response; /* only its headers */
    struct buffer messages;      /* of a WebSocket or an event stream, as a JSON array */
};

/* For har_reader.c, which is at the value of the member that each of these reads. */

/* `postData` or `content`. Of the latter, `size_bytes` and `mime_type` are read too, unless NULL.
 * With no `payload`, that is all. */
void har_read_payload(struct json_reader *reader, struct har_payload *payload, double *size_bytes,
                      struct buffer *mime_type);
void har_read_headers(struct json_reader *reader, struct har_message *message);

/* Accepts NULL. */
void har_content_free(struct har_content *content);
