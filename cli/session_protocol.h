/* What goes over a session's socket: JSON objects, one a line. The client sends one request,
 *
 *   {schemaVersion, command, operands, options, environment, timeoutMs, ...}
 *
 * and cancels it by ending its side of the connection. The owner sends any number of {log}, {note},
 * {stage, fraction} and {}, which only shows that it lives, and last {result}. The requests
 * "status" and "close" are the same in every version, so an upgrade strands no session. */
#pragma once

#include "capture/run/run.h"
#include "cli/command.h"

#define PROTOCOL_VERSION 1
#define PROTOCOL_STATUS "status"
#define PROTOCOL_CLOSE "close"
#define PROTOCOL_HEARTBEAT_US (500 * MILLISECOND_US)

/* Start one as {fd}, and free `unread`. One thread at a time. */
struct protocol_reader {
    int fd;
    struct buffer unread;
    size_t start;   /* of the next message */
    size_t scanned; /* no line ends between `start` and this */
};

/* Returns the next message, which the caller deletes. The connection's end is an ERROR_SYSTEM. */
cJSON *protocol_receive(struct protocol_reader *reader, struct wait wait, struct error *err);

/* Sends `message` and a newline, and frees it. Once `wait` is over, it goes on only while the other
 * side keeps reading. */
bool protocol_send(int fd, struct buffer *message, struct wait wait);

/* Appends the members `environment`, `operands` and `options`. */
void protocol_write_invocation(struct buffer *out, const struct invocation *call);

/* Checks a request as a command line is checked. `request` outlives `call`, which starts as {0} and
 * is freed also on failure. */
bool protocol_read_invocation(const cJSON *request, struct invocation *call, struct error *err);

/* Fails for a path that would mean another file in the owner, such as /dev/stdout. */
bool protocol_check_path(const char *path, struct error *err);

/* Appends the member `script`. The script that is read borrows its text from `request`. */
void protocol_write_script(struct buffer *out, const struct user_script *script);
bool protocol_read_script(const cJSON *request, struct user_script *script);

void protocol_write_result(struct buffer *out, const struct run_result *result);
void protocol_read_result(const cJSON *value, struct run_result *result);
