/* Writes a HAR 1.2 file, an entry at a time, so that its size costs no memory. One thread at a
 * time. */
#pragma once

#include <stdio.h>

#include "util/json_reader.h"
#include "util/mem.h"

#define HAR_SCHEMA_VERSION 1

struct har_header {
    char *name;
    char *value;
};

struct har_body {
    const char *mime_type;
    struct json_text literal; /* a JSON string with its quotes; `data` is NULL if there is none */
    bool base64;
    int64_t size_bytes;
    const char *comment; /* why it is missing or partial; may be NULL */
};

/* A request or a response. */
struct har_message {
    VECTOR(struct har_header) headers;
    struct har_body body;
    int64_t headers_bytes, body_bytes; /* as they were sent; -1 if unknown */
};

/* In milliseconds. `dns`, `connect` and `ssl` are -1 if they did not happen, and `ssl` is a part of
 * `connect`. */
struct har_timings {
    double blocked, dns, connect, ssl, send, wait, receive;
};

/* Its strings may be NULL, except the first three. */
struct har_entry {
    const char *method, *url, *http_version;
    double started_s; /* since 1970 */
    size_t page;      /* from 1; 0 for none */
    int status;       /* 0 if no response came */
    const char *status_text, *redirect_url, *server_address, *resource_type;
    const char *cache;     /* "memory" or "disk", if it came from one */
    const char *mocked_by; /* "route" or "har", if no server answered */
    const char *error;
    bool unfinished, from_service_worker, has_post_data;
    int64_t transfer_bytes;
    struct har_message request, response;
    struct har_timings timings;
    /* The JSON objects of a WebSocket or an event stream, joined by ",\n". May be NULL. */
    FILE *messages;
    bool is_web_socket;
    /* These two are for har_window.h, and are not written. */
    int64_t last_us; /* of its last event, by clock_now_us */
    bool is_of_load;
};

struct har_page {
    char *url; /* NULL for one that is left out */
    double started_s;
    double content_load_ms, load_ms; /* -1 if it never got that far */
    int64_t started_us;              /* by clock_now_us */
};

struct har_writer;

struct har_writer *har_writer_open(const char *path, const char *version, struct error *err);

struct har_window;

/* From now on entries go to `window`, which is borrowed, and not to the file. */
void har_writer_divert(struct har_writer *writer, struct har_window *window);

/* Adds an entry that is written already. */
void har_writer_add_json(struct har_writer *writer, const struct buffer *json);

/* A failure is remembered, and fails har_writer_finish. */
void har_writer_add(struct har_writer *writer, const struct har_entry *entry);

/* Fails if an entry could not be written. Any thread. */
bool har_writer_check(const struct har_writer *writer, struct error *err);

size_t har_writer_count(const struct har_writer *writer);

/* `start_s`, when the run began, and `lost_events` go into `log._tabcap`. */
bool har_writer_finish(struct har_writer *writer, const struct har_page *pages, size_t page_count,
                       double start_s, size_t lost_events, struct error *err);

/* Accepts NULL. */
void har_writer_free(struct har_writer *writer);

/* The value of a message's first header of that name, in any case, or NULL. */
const char *har_message_header(const struct har_message *message, const char *name);

/* Frees the headers. */
void har_message_free(struct har_message *message);
