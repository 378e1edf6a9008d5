#include "capture/net/local_server.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "capture/net/host_rules.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/url.h"

static bool refuses(const struct addrinfo *address)
{
    static const struct timeval limit = {.tv_sec = 1};
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return true;
    /* A server with a full queue is there, and would keep us waiting. */
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    bool refused = connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS;
    close(fd);
    return refused;
}

bool local_server_is_absent(const char *url)
{
    struct url parts = url_split(url);
    const char *bracketed = parts.host ? parts.host + (*parts.host == '[') : "";
    char *host = xstrndup(bracketed, strcspn(bracketed, "]"));
    const char *usual_port = text_equals(parts.scheme, "https") ? "443" : "80";
    struct addrinfo *found = NULL;
    /* No name stands for both of the addresses that a browser tries for localhost. */
    bool absent = host_is_loopback(host) &&
                  getaddrinfo(text_ends_with(host, "localhost") ? NULL : host,
                              parts.port ? parts.port : usual_port,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) == 0;
    for (const struct addrinfo *address = found; absent && address; address = address->ai_next)
        absent = refuses(address);
    if (found)
        freeaddrinfo(found);
    free(host);
    url_free(&parts);
    return absent;
}
