/* Private to record.c: gets a request's and a response's body from the browser. */
#pragma once

#include "capture/sources/request_record.h"

/* What a har_body points into. Start one as {0}, and free its `text`. */
struct body_store {
    struct buffer text;
    struct error absence;
};

/* Both expect the message's headers, and fill in its body. */
void request_record_get_post_data(const struct request_record *record, const struct hop *hop,
                                  struct wait wait, struct body_store *store,
                                  struct har_message *request);
void request_record_get_content(const struct request_record *record,
                                const struct cdp_session *window, struct wait wait,
                                struct body_store *store, struct har_message *response);
