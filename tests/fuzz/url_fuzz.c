/* URLs, endpoints and host rules; nothing is connected to. The input is two lines of them. */
#include "tests/fuzz/fuzz.h"

#include "capture/net/endpoint.h"
#include "capture/net/host_rules.h"
#include "util/url.h"

static void check_endpoint(const char *url, char *header)
{
    struct error err = {0};
    struct endpoint endpoint = {0};
    struct string_list headers = {&header, *header != '\0'};
    if (fuzz_outcome(endpoint_of_browser(&endpoint, url, &headers, &err), &err)) {
        assert(endpoint.port > 0 && endpoint.port < 65536);
        assert(!strpbrk(endpoint.path, " \r\n") && !strpbrk(endpoint.authority, " \r\n"));
    }
    endpoint_free(&endpoint);
}

static void check_rules(const char *list, const char *host)
{
    struct error err = {0};
    struct host_rules rules = {0};
    if (fuzz_outcome(host_rules_parse(&rules, list, &err), &err))
        host_rules_allow(&rules, host, 80);
    host_rules_free(&rules);
}

void fuzz_one(char *text, size_t size)
{
    struct buffer decoded = {0};
    url_decode(&decoded, text, size);
    assert(decoded.size <= size);
    buffer_free(&decoded);

    const char *first = strsep(&text, "\n");
    char *second = text ? text : "";
    struct url url = url_split(first);
    free(url_join(&url));
    url_free(&url);
    free(url_origin(first));
    free(url_resolve(first, second));
    check_endpoint(first, second);
    check_rules(first, second);
}
