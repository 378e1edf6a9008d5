/* A connection, and its other end, whose every byte the test writes. */
#pragma once

#include "capture/cdp/cdp.h"

enum peer_transport {
    PEER_PIPE,
    PEER_WEBSOCKET, /* on a loopback port */
};

/* The first byte of a WebSocket frame is a kind, and perhaps FRAME_FINAL. */
enum {
    FRAME_MORE = 0,
    FRAME_TEXT = 1,
    FRAME_CLOSE = 8,
    FRAME_PING = 9,
    FRAME_FINAL = 0x80,
};

struct peer {
    enum peer_transport transport;
    int fd;
    struct cdp *cdp;
    struct cdp_session page; /* its id is "P" */
};

struct peer peer_open(enum peer_transport transport);
void peer_close(struct peer *peer);

/* Sends a message, with ' for ". */
void peer_say(const struct peer *peer, const char *message);

/* The same, in pieces of at most `piece` bytes: writes to a pipe, or fragments. */
void peer_say_in_pieces(const struct peer *peer, const char *message, size_t piece);

/* Sends all of a message but its last byte. */
void peer_say_most(const struct peer *peer, const char *message);

/* Sends the head of a frame that claims `size` bytes, a byte at a time. */
void peer_write_frame_head(const struct peer *peer, unsigned char kind, uint64_t size);

/* Returns false if the connection has been closed. */
bool peer_write(const struct peer *peer, const void *bytes, size_t size);

/* Reads a message, and appends it to `out`. */
void peer_hear(const struct peer *peer, struct buffer *out);

/* Ends the stream after all that was sent. */
void peer_hang_up(const struct peer *peer);
