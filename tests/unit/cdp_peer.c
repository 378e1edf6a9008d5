#include "tests/unit/cdp_peer.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/sha.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "capture/cdp/websocket_transport.h"
#include "tests/unit/unit.h"
#include "util/base64.h"
#include "util/text.h"

#define PATIENCE_SECONDS 60
#define KEY_HEADER "Sec-WebSocket-Key: "
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" /* RFC 6455 */

bool peer_write(const struct peer *peer, const void *bytes, size_t size)
{
    return send(peer->fd, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static void read_exactly(const struct peer *peer, void *bytes, size_t size)
{
    assert_int_equal(recv(peer->fd, bytes, size, MSG_WAITALL), size);
}

static void limit_waits(const struct peer *peer)
{
    struct timeval patience = {PATIENCE_SECONDS};
    setsockopt(peer->fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(peer->fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

static void shake_hands(const struct peer *peer)
{
    struct buffer text = {0};
    for (; !text_ends_with(text.data, "\r\n\r\n"); buffer_commit(&text, 1))
        read_exactly(peer, buffer_reserve(&text, 1), 1);
    const char *key = strstr(buffer_text(&text), KEY_HEADER) + strlen(KEY_HEADER);
    char *keyed = xasprintf("%.*s" KEY_SUFFIX, (int)strcspn(key, "\r"), key);
    unsigned char digest[SHA_DIGEST_LENGTH];
    SHA1((unsigned char *)keyed, strlen(keyed), digest);
    buffer_truncate(&text, 0);
    buffer_puts(&text, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                       "Connection: Upgrade\r\nSec-WebSocket-Accept: ");
    base64_encode(&text, digest, sizeof digest);
    buffer_puts(&text, "\r\n\r\n");
    assert_true(peer_write(peer, text.data, text.size));
    buffer_free(&text);
    free(keyed);
}

static void open_websocket(struct peer *peer)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *any = (struct sockaddr *)&address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_true(bind(listener, any, sizeof address) == 0 && listen(listener, 1) == 0 &&
                getsockname(listener, any, &(socklen_t){sizeof address}) == 0);
    char *url = xasprintf("ws://127.0.0.1:%d/", ntohs(address.sin_port));
    struct endpoint endpoint = {0};
    assert_true(endpoint_parse(&endpoint, url, NULL));
    free(url);
    peer->cdp = cdp_new_take(websocket_transport_new_take(&endpoint, NULL), "the peer");
    assert_true(wait_fd(wait_for(PATIENCE_SECONDS * SECOND_US), listener, POLLIN, NULL));
    peer->fd = accept(listener, NULL, NULL);
    close(listener);
    setsockopt(peer->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

struct peer peer_open(enum peer_transport transport)
{
    struct peer peer = {transport};
    if (transport == PEER_PIPE)
        peer.cdp = cdp_new_take(pipe_transport_new(&peer.fd, NULL), "the peer");
    else
        open_websocket(&peer);
    limit_waits(&peer);
    if (transport == PEER_WEBSOCKET)
        shake_hands(&peer);
    peer.page = cdp_session(peer.cdp, "P");
    return peer;
}

void peer_close(struct peer *peer)
{
    cdp_free(peer->cdp);
    close(peer->fd);
}

void peer_hang_up(const struct peer *peer)
{
    shutdown(peer->fd, SHUT_WR);
}

void peer_write_frame_head(const struct peer *peer, unsigned char kind, uint64_t size)
{
    int size_bytes = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
    peer_write(peer, &kind, 1);
    peer_write(peer, &(unsigned char){size_bytes == 8 ? 127 : MIN(size, 126)}, 1);
    while (size_bytes--)
        peer_write(peer, &(unsigned char){size >> 8 * size_bytes}, 1);
}

static void say(const struct peer *peer, const char *message, size_t piece, size_t withheld)
{
    char *text = xstrdup(message);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    size_t size = strlen(text) + (peer->transport == PEER_PIPE), at = 0;
    do {
        size_t length = MIN(size - at, piece);
        bool final = at + length == size;
        if (peer->transport == PEER_WEBSOCKET)
            peer_write_frame_head(peer, (at ? FRAME_MORE : FRAME_TEXT) | (final ? FRAME_FINAL : 0),
                                  length);
        assert_true(peer_write(peer, text + at, length - (final ? withheld : 0)));
        at += length;
    } while (at < size);
    free(text);
}

void peer_say(const struct peer *peer, const char *message)
{
    say(peer, message, SIZE_MAX, 0);
}

void peer_say_in_pieces(const struct peer *peer, const char *message, size_t piece)
{
    say(peer, message, piece, 0);
}

void peer_say_most(const struct peer *peer, const char *message)
{
    say(peer, message, SIZE_MAX, 1);
}

/* Returns the frame's first byte. */
static unsigned char hear_frame(const struct peer *peer, struct buffer *out)
{
    unsigned char head[2], wide[8], mask[4];
    read_exactly(peer, head, sizeof head);
    size_t size = head[1] & 127;
    if (size >= 126) {
        size_t size_bytes = size == 126 ? 2 : 8;
        read_exactly(peer, wide, size_bytes);
        for (size_t i = size = 0; i < size_bytes; i++)
            size = size << 8 | wide[i];
    }
    read_exactly(peer, mask, sizeof mask);
    char *bytes = buffer_reserve(out, size);
    if (size)
        read_exactly(peer, bytes, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] ^= mask[i % sizeof mask];
    buffer_commit(out, head[0] & FRAME_CLOSE ? 0 : size);
    return head[0];
}

void peer_hear(const struct peer *peer, struct buffer *out)
{
    if (peer->transport == PEER_WEBSOCKET) {
        /* Frames of control, such as pings, all have the bit of FRAME_CLOSE. */
        while ((hear_frame(peer, out) & (FRAME_FINAL | FRAME_CLOSE)) != FRAME_FINAL)
            continue;
        return;
    }
    do {
        ssize_t size = read(peer->fd, buffer_reserve(out, 1 << 16), 1 << 16);
        assert_true(size > 0);
        buffer_commit(out, size);
    } while (out->data[out->size - 1]);
    buffer_truncate(out, out->size - 1);
}
