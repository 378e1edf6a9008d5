#include "capture/net/endpoint.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "util/base64.h"
#include "util/text.h"
#include "util/url.h"

#define MAX_HEADERS_BYTES 32768

static bool is_made_of(const char *text, const char *punctuation)
{
    for (const char *c = text; *c; c++) {
        if (!isalnum((unsigned char)*c) && !strchr(punctuation, *c))
            return false;
    }
    return *text;
}

static bool has_control(const char *text)
{
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' && *text != '\t')
            return true;
    }
    return false;
}

bool endpoint_add_header(struct endpoint *endpoint, const char *name, const char *value,
                         struct error *err)
{
    if (!is_made_of(name, "!#$%&'*+-.^_`|~"))
        return error_set(err, ERROR_USAGE, "a header is written as \"Name: value\"");
    if (has_control(value))
        return error_set(err, ERROR_USAGE,
                         "a header cannot hold a line break or another control character");
    value += strspn(value, " \t");
    if (strcasecmp(name, "Host") == 0)
        xstrset(&endpoint->host_header, value);
    else
        buffer_printf(&endpoint->headers, "%s: %s\r\n", name, value);
    return true;
}

static bool read_scheme(struct endpoint *endpoint, const char *scheme)
{
    static const char *const schemes[] = {"http", "https", "ws", "wss"};
    for (size_t i = 0; scheme && i < COUNT_OF(schemes); i++) {
        if (strcasecmp(scheme, schemes[i]) == 0) {
            endpoint->secure = i % 2;
            endpoint->websocket = i / 2;
            return true;
        }
    }
    return false;
}

static bool read_authority(struct endpoint *endpoint, const struct url *url)
{
    if (!url->host)
        return false;
    bool bracketed = url->host[0] == '[' && text_ends_with(url->host, "]");
    endpoint->host = xstrndup(url->host + bracketed, strlen(url->host) - (bracketed ? 2 : 0));
    for (char *c = endpoint->host; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    bool has_port = url->port && *url->port;
    char *rest = "";
    long port = has_port ? strtol(url->port, &rest, 10) : endpoint->secure ? 443 : 80;
    if (*rest || port < 1 || port > UINT16_MAX)
        return false;
    endpoint->port = (int)port;
    endpoint->authority = has_port ? xasprintf("%s:%ld", url->host, port) : xstrdup(url->host);
    endpoint->host_header = xstrdup(endpoint->authority);
    return is_made_of(endpoint->host, bracketed ? ":." : "-._");
}

static void add_credentials(struct endpoint *endpoint, const char *userinfo)
{
    struct buffer pair = {0};
    url_decode(&pair, userinfo, strlen(userinfo));
    if (!strchr(userinfo, ':'))
        buffer_putc(&pair, ':');
    buffer_puts(&endpoint->headers, "Authorization: Basic ");
    base64_encode(&endpoint->headers, pair.data, pair.size);
    buffer_puts(&endpoint->headers, "\r\n");
    buffer_free(&pair);
}

bool endpoint_parse(struct endpoint *endpoint, const char *url, struct error *err)
{
    struct url parts = url_split(url);
    bool ok = !has_control(url) && !strpbrk(url, " \t") && read_scheme(endpoint, parts.scheme) &&
              read_authority(endpoint, &parts);
    if (ok)
        endpoint->path = xasprintf("%s%s%s", *parts.path ? parts.path : "/", parts.query ? "?" : "",
                                   parts.query ? parts.query : "");
    if (ok && parts.userinfo)
        add_credentials(endpoint, parts.userinfo);
    url_free(&parts);
    return ok || error_set(err, ERROR_USAGE,
                           "expected a URL such as ws://host:port/path, wss://host/path or "
                           "http://host:port, with no spaces");
}

static bool add_header_line(struct endpoint *endpoint, const char *line, struct error *err)
{
    const char *colon = strchr(line, ':');
    char *name = xstrndup(line, colon ? colon - line : 0);
    bool ok = endpoint_add_header(endpoint, name, colon ? colon + 1 : "", err);
    free(name);
    return ok;
}

bool endpoint_of_browser(struct endpoint *endpoint, const char *url,
                         const struct string_list *headers, struct error *err)
{
    if (!endpoint_parse(endpoint, url, err))
        return error_context(err, "--browser-ws-endpoint");
    if (strlen(endpoint->path) > ENDPOINT_WEBSOCKET_PATH_BYTES)
        return error_set(err, ERROR_USAGE,
                         "--browser-ws-endpoint: the path and query can be up to %d bytes",
                         ENDPOINT_WEBSOCKET_PATH_BYTES);
    if (text_starts_with(endpoint->path, "/devtools/page/"))
        return error_set(err, ERROR_USAGE,
                         "--browser-ws-endpoint names one tab: give http://%s and --attach",
                         endpoint->authority);
    for (size_t i = 0; i < headers->count; i++) {
        if (!add_header_line(endpoint, headers->items[i], err))
            return error_context(err, "--browser-header");
    }
    return endpoint->headers.size <= MAX_HEADERS_BYTES ||
           error_set(err, ERROR_USAGE, "--browser-header: all of them can be up to %d bytes",
                     MAX_HEADERS_BYTES);
}

struct endpoint endpoint_copy(const struct endpoint *endpoint)
{
    struct endpoint copy = {endpoint->secure,
                            endpoint->websocket,
                            xstrdup(endpoint->host),
                            endpoint->port,
                            xstrdup(endpoint->authority),
                            xstrdup(endpoint->path),
                            xstrdup(endpoint->host_header)};
    buffer_puts(&copy.headers, buffer_text(&endpoint->headers));
    return copy;
}

void endpoint_free(struct endpoint *endpoint)
{
    free(endpoint->host);
    free(endpoint->authority);
    free(endpoint->path);
    free(endpoint->host_header);
    buffer_free(&endpoint->headers);
    *endpoint = (struct endpoint){0};
}
