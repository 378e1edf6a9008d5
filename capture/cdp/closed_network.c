#include "capture/cdp/closed_network.h"

#include <sys/stat.h>
#include <unistd.h>

#include "util/files.h"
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

char *closed_network_hide_programs(const char *folder)
{
    static const char *const openers[] = {"xdg-open", "xdg-email"};
    char *nothing = files_find_program("true");
    char *programs = xasprintf("%s/programs", folder);
    bool ok = nothing && mkdir(programs, 0700) == 0;
    for (size_t i = 0; ok && i < COUNT_OF(openers); i++) {
        char *link = xasprintf("%s/%s", programs, openers[i]);
        ok = symlink(nothing, link) == 0;
        free(link);
    }
    char *path = xasprintf("PATH=%s:%s", programs, getenv("PATH") ?: "/usr/bin:/bin");
    free(programs);
    free(nothing);
    return path;
}
