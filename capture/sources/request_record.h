/* All that the browser has said about one request and its redirects, and the HAR entries that come
 * of it. The trees are the protocol's own. One thread at a time. */
#pragma once

#include "capture/cdp/cdp.h"
#include "trace/har_writer.h"

/* A reply holds a body in up to six times its size, and we hold that twice. */
#define REQUEST_BODY_LIMIT_BYTES (8 << 20)

struct hop {
    cJSON *sent;     /* the parameters of Network.requestWillBeSent */
    cJSON *response; /* a Network.Response; NULL until one comes */
    bool on_wire;    /* the two ExtraInfo events are due for it */
    bool from_memory;
};

struct request_record {
    char id[CDP_ID_SIZE];
    struct cdp_session session; /* the last to report on it, which has the body */
    VECTOR(struct hop) hops;
    /* Arrays of the ExtraInfo events, which come at any time and do not name their hop. */
    cJSON *wire_requests, *wire_responses;
    cJSON *mocks; /* for the URL of each hop that no server answered, who did */
    size_t page;
    int64_t load_end_us; /* of its page, if it began before that; otherwise 0 */
    bool is_web_socket;
    FILE *messages; /* see struct har_entry */
    int64_t messages_bytes;
    int64_t content_bytes, transfer_bytes;
    double last_s;    /* of its latest event, on the browser's monotonic clock */
    int64_t last_us;  /* when we learned of that */
    int64_t ended_us; /* when we learned of its end; 0 until then */
    char *error;
    size_t held_bytes;
};

/* Whether an ExtraInfo event is still to come. */
bool request_record_awaits_headers(const struct request_record *record);

/* Asks the browser for the bodies, and writes an entry for each hop. `window` is asked for what a
 * frame or worker that has gone cannot give. One that is still open has lasted until `until_us`. */
void request_record_write(const struct request_record *record, const struct cdp_session *window,
                          int64_t until_us, struct wait wait, struct har_writer *writer);

/* Whether the page would ask for it again in order to start: it came early, or it is code. */
bool request_record_is_of_load(const struct request_record *record);

/* Forgets the messages of a socket or an event stream from before `from_us`, but for those of the
 * page's load. */
void request_record_trim_messages(struct request_record *record, int64_t from_us);

void request_record_free(struct request_record *record);
