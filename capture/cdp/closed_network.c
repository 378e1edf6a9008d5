#include "capture/cdp/closed_network.h"

#include "util/mem.h"
#include "util/text.h"
#include "util/url.h"

void closed_network_add_flags(struct string_list *flags, const char *allowed_url)
{
    /* Addresses go through the resolver as names do. The first rule that fits counts. */
    struct buffer rules = {0};
    buffer_puts(&rules, "--host-resolver-rules=");
    struct url url = url_split(allowed_url ? allowed_url : "");
    const char *port = url.port ?: text_equals(url.scheme, "https") ? "443" : "80";
    if (url.host)
        buffer_printf(&rules, "MAP %s:%s %s:%s,", url.host, port, url.host, port);
    buffer_puts(&rules, "MAP * ~NOTFOUND");
    url_free(&url);
    VECTOR_PUSH(flags, buffer_release(&rules));
    VECTOR_PUSH(flags, xstrdup("--no-proxy-server"));
    VECTOR_PUSH(flags, xstrdup("--webrtc-ip-handling-policy=disable_non_proxied_udp"));
}
